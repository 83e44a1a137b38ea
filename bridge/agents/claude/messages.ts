import { z } from 'zod'
import { HookInput } from './hook-io'
import { Account } from './payer'

// The parts of the CLI's stream-json output that we read. Unknown fields are dropped.

const Input = z.record(z.string(), z.unknown())
const parent = { parent_tool_use_id: z.string().nullish() }

const word = z.string().optional().catch(undefined)

/** Of a tool's result. */
const Part = z.object({
  type: z.string(),
  text: word,
  tool_name: word,
  url: word,
  stdout: word,
  error_code: word,
  source: z.object({ media_type: z.string(), data: z.string() }).optional().catch(undefined),
})

export const Block = z.object({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  input: Input.optional().catch(undefined),
  tool_use_id: z.string().optional(),
  is_error: z.boolean().optional(),
  content: z
    .union([z.string(), z.array(Part), Part.transform((part) => [part])])
    .optional()
    .catch(undefined),
})
export type Block = z.infer<typeof Block>

const count = z.number().catch(0)
const TokenCounts = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
})
export type TokenCounts = z.infer<typeof TokenCounts>

export const messageSchemas = {
  stream_event: z.object({
    type: z.literal('stream_event'),
    ...parent,
    thinking_display: word,
    event: z.object({
      type: z.string(),
      index: z.number().optional(),
      message: z.object({ id: z.string() }).optional(),
      delta: z.object({ text: z.string().optional(), thinking: z.string().optional() }).optional(),
    }),
  }),
  assistant: z.object({
    type: z.literal('assistant'),
    ...parent,
    uuid: z.string().optional(),
    error: z.string().optional(),
    supersedes: z.array(z.string()).optional(),
    message: z.object({ id: z.string(), content: z.array(Block), usage: TokenCounts.optional() }),
  }),
  user: z.object({
    type: z.literal('user'),
    ...parent,
    message: z.object({ content: z.union([z.string(), z.array(Block)]) }),
    tool_use_result: z.unknown().optional(),
    tool_result_meta: z
      .array(z.object({ id: z.string(), refused_by: word }))
      .optional()
      .catch(undefined),
  }),
  system: z.object({
    type: z.literal('system'),
    subtype: z.enum([
      'api_retry',
      'background_tasks_changed',
      'compact_boundary',
      'informational',
      'init',
      'local_command_output',
      'model_fallback',
      'model_refusal_fallback',
      'notification',
      'permission_denied',
      'session_state_changed',
      'session_writes_lost',
      'status',
      'task_notification',
      'task_started',
    ]),
    level: word,
    prevent_continuation: z.boolean().optional(),
    text: word,
    priority: word,
    message: word,
    decision_reason: word,
    original_model: word,
    fallback_model: word,
    retracted_message_uuids: z.array(z.string()).optional(),
    session_id: z.string().optional(),
    state: z.string().optional().catch(undefined),
    status: z.string().nullish().catch(undefined),
    apiKeySource: z.string().optional(),
    permissionMode: z.string().optional(),
    content: z.string().optional().catch(undefined),
    tools: z.array(z.unknown()).optional(),
    mcp_servers: z.array(z.object({ name: z.string(), status: z.string() }).partial()).optional(),
    plugin_errors: z
      .array(z.object({ message: z.string() }))
      .optional()
      .catch(undefined),
    tasks: z.array(z.object({ task_id: z.string() })).optional(),
    task_id: z.string().optional(),
    tool_use_id: z.string().optional(),
    subagent_type: z.string().optional(),
    attempt: z.number().optional(),
    error_status: z.number().nullish(),
  }),
  result: z.object({
    type: z.literal('result'),
    is_error: z.boolean(),
    result: z.string().optional(),
    errors: z.array(z.string()).optional(),
    terminal_reason: z.string().nullish(),
    user_message_uuids: z.array(z.string()).optional(),
    total_cost_usd: z.number().optional(),
    usage: TokenCounts.optional(),
  }),
  command_lifecycle: z.object({
    type: z.literal('command_lifecycle'),
    command_uuid: z.string(),
    state: z.string(),
  }),
  rate_limit_event: z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({
      status: z.string(),
      resetsAt: z.number().optional(),
      rateLimitType: z.string().optional(),
      utilization: z.number().optional(),
      surpassedThreshold: z.number().optional(),
      overageStatus: word,
      isUsingOverage: z.boolean().optional(),
    }),
  }),
  control_request: z.object({ type: z.literal('control_request'), request_id: z.string(), request: Input }),
  control_cancel_request: z.object({ type: z.literal('control_cancel_request'), request_id: z.string() }),
  control_response: z.object({
    type: z.literal('control_response'),
    response: z.object({
      request_id: z.string(),
      error: z.string().optional(),
      response: z.unknown().optional(),
    }),
  }),
}

export type Message<Type extends keyof typeof messageSchemas = keyof typeof messageSchemas> = z.infer<
  (typeof messageSchemas)[Type]
>

export const CliRequest = z.discriminatedUnion('subtype', [
  z.object({ subtype: z.literal('mcp_message'), server_name: z.string(), message: Input }),
  z.object({
    subtype: z.literal('hook_callback'),
    input: HookInput,
  }),
  z.object({
    subtype: z.literal('can_use_tool'),
    tool_name: z.string(),
    input: Input,
    tool_use_id: z.string(),
    agent_id: z.string().optional(),
    decision_reason: z.string().optional(),
  }),
  z.object({
    subtype: z.literal('elicitation'),
    mcp_server_name: z.string(),
    message: z.string(),
    url: word,
    requested_schema: Input.optional(),
  }),
])
export type CliRequest = z.infer<typeof CliRequest>

export const Initialized = z.object({
  commands: z.array(z.object({ name: z.string(), description: z.string().default('') })).catch([]),
  agents: z.array(z.object({ name: z.string() })).catch([]),
  models: z
    .array(
      z.object({
        value: z.string(),
        displayName: z.string(),
        supportedEffortLevels: z.array(z.string()).default([]),
      }),
    )
    .catch([]),
  account: Account,
  hook_on_failure_supported: z.boolean().optional(),
})

export function explainFailure(text: string, kind?: string): string {
  if (kind !== 'authentication_failed' && !/not logged in|failed to authenticate/i.test(text)) return text
  return `Claude Code is not logged in, or its key was refused. Run "claude" in a terminal, log in, and send again. (${text})`
}
