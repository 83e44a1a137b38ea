import { z } from 'zod'
import type { Hooks } from '../acp/profile'
import { longestWaitSec } from '../cli-process'
import { denial, hookScript } from './hook-pipes'

/** The `hooks.json` of our plugin. */
export function hooksFile(folder: string, timeoutSec = longestWaitSec) {
  // Copilot lets a call run when its hook times out, and refuses it when the hook fails. So this one fails first.
  const patienceSec = String(Math.floor(timeoutSec * 0.9))
  // With -p, bash takes no startup file, option or function from the environment.
  const hookOn = (event: string) => [
    {
      type: 'command',
      exec: 'bash',
      args: ['-pc', hookScript, 'hook', folder, event, patienceSec],
      timeoutSec,
    },
  ]
  const events = ['preToolUse', 'postToolUse', 'postToolUseFailure', 'preCompact']
  return { version: 1, hooks: Object.fromEntries(events.map((event) => [event, hookOn(event)])) }
}

const Event = z.object({ agentId: z.string().optional() })
const Use = Event.extend({
  toolName: z.string(),
  toolArgs: z.union([z.string(), z.looseObject({})]).catch({}),
  toolResult: z.object({ resultType: z.string(), textResultForLlm: z.string().catch('') }).optional(),
  error: z.string().catch(''),
})
const Message = z.discriminatedUnion('event', [
  z.object({ event: z.literal('preCompact'), input: Event }),
  z.object({ event: z.literal(['preToolUse', 'postToolUse', 'postToolUseFailure']), input: Use }),
])

export async function answerHook(line: unknown, hooks: Hooks): Promise<unknown> {
  const message = Message.parse(line)
  if (message.event === 'preCompact') return void hooks.compacting(message.input.agentId)
  const { agentId: agent, toolName: tool, toolArgs, toolResult, error } = message.input
  const isText = typeof toolArgs === 'string'
  const call = { agent, tool, args: isText ? { input: toolArgs } : toolArgs }
  if (message.event === 'preToolUse') {
    const { refusal, args } = await hooks.before(call)
    if (refusal) return denial(refusal)
    return { permissionDecision: 'allow', modifiedArgs: isText ? args?.input : args }
  }
  const [, output = '', code] =
    /^(.*?)(?:\n?<shellId: \S+ completed with exit code (\d+)>)?$/s.exec(
      toolResult?.textResultForLlm ?? error,
    ) ?? []
  const exitCode = Number(code) || undefined
  const isError = toolResult?.resultType !== 'success' || exitCode !== undefined
  return { additionalContext: await hooks.after(call, { output, isError, exitCode }) }
}
