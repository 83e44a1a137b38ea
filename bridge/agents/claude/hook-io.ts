import { z } from 'zod'
import type { AgentEvent } from '#core/chat/reply/events'

// The input and output of Claude's hooks, which are the same for a chat's callbacks and for a terminal session's
// commands.

/** Claude saves a longer context to a file, and gives the model only its path. */
export const longestHookContext = 10_000

/** Set for a chat's CLI, where the hooks that `vibeward connect` installs would repeat the chat's own. */
export const inChatVariable = 'VIBEWARD_CHAT'

const call = {
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  tool_use_id: z.string(),
  tool_response: z.unknown().optional(),
}

function hook<const Name extends string, Shape extends z.ZodRawShape>(names: Name[], shape: Shape) {
  return z.object({
    hook_event_name: z.literal(names),
    session_id: z.string().default(''),
    transcript_path: z.string().optional(),
    cwd: z.string().optional(),
    agent_id: z.string().optional(),
    ...shape,
  })
}

export const HookInput = z.discriminatedUnion('hook_event_name', [
  hook(['PreToolUse', 'PreSkillShellCommand', 'PostToolUse', 'PostToolUseFailure'], call),
  hook(['PostToolBatch'], {
    tool_calls: z.array(z.object(call)).catch([]),
  }),
  hook(['InstructionsLoaded'], { file_path: z.string(), trigger_file_path: z.string().optional() }),
  hook(['UserPromptSubmit'], { prompt: z.string().catch('') }),
  hook(['PostCompact'], {}),
  hook(['Stop'], { session_crons: z.array(z.object({ prompt: z.string() })).catch([]) }),
])
export type HookInput = z.infer<typeof HookInput>

/**
 * The event that a hook stands for. Compaction of the main conversation gives none here, since the CLI's output reports
 * it.
 */
export function eventOf(input: HookInput): AgentEvent | undefined {
  const subagentId = input.agent_id
  if (input.hook_event_name === 'PostToolBatch') return { type: 'tools-answered', subagentId }
  if (input.hook_event_name === 'InstructionsLoaded')
    return { type: 'instructions', path: input.file_path, atStart: !input.trigger_file_path, subagentId }
  return input.hook_event_name === 'PostCompact' && subagentId
    ? { type: 'subagent-compacted', subagentId }
    : undefined
}

const Listing = z
  .object({ content: z.string(), stdout: z.string(), filenames: z.array(z.string()) })
  .partial()

/** What a search or a command printed. One hook gives it as text, and another in the tool's own shape. */
export function outputOf(response: unknown): string {
  if (typeof response === 'string') return response
  const { content, stdout, filenames = [] } = Listing.safeParse(response).data ?? {}
  return content || stdout || filenames.join('\n')
}

/** The CLI cuts long context but never a reason, so context that is too long goes into the reason. */
export function denial(reason: string, context = '') {
  const fits = context.length <= longestHookContext
  return {
    permissionDecision: 'deny',
    permissionDecisionReason: fits ? reason : `${reason}\n\n${context}`,
    additionalContext: (fits && context) || undefined,
  }
}
