import { z } from 'zod'

// The parts of the app-server protocol that we read. Unknown fields are dropped.

const text = z.string()
const Input = z.record(z.string(), z.unknown()).catch({})
const inThread = { threadId: text }

export const Envelope = z.object({
  id: z.union([text, z.number()]).optional(),
  method: text.optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: text }).optional(),
})

const item = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), id: text, ...shape })

const FileChange = z.object({
  path: text,
  kind: z.object({ type: text, move_path: text.nullish() }),
  diff: text,
})
export type FileChange = z.infer<typeof FileChange>

export const Item = z.discriminatedUnion('type', [
  item('userMessage', { clientId: text.nullish() }),
  item('agentMessage', { text, questions: z.array(z.unknown()).nullish() }),
  item('reasoning', { summary: z.array(text) }),
  item('plan', { text }),
  item('commandExecution', {
    command: text,
    status: text,
    aggregatedOutput: text.nullish(),
    exitCode: z.number().nullish(),
  }),
  item('fileChange', { changes: z.array(FileChange), status: text }),
  item('mcpToolCall', {
    server: text,
    tool: text,
    arguments: Input,
    status: text,
    result: z
      .object({
        content: z.array(
          z.object({ type: text, text: text.optional(), mimeType: text.optional(), data: text.optional() }),
        ),
      })
      .nullish(),
    error: z.object({ message: text }).nullish(),
  }),
  item('subAgentActivity', { kind: text, agentThreadId: text, agentPath: text }),
  item('collabAgentToolCall', {
    tool: text,
    status: text,
    receiverThreadIds: z.array(text),
    prompt: text.nullish(),
  }),
  item('webSearch', { query: text }),
  item('imageView', { path: text }),
  item('imageGeneration', {
    status: text,
    revisedPrompt: text.nullish(),
    /** A PNG, in Base64. */
    result: text.nullish(),
    savedPath: text.nullish(),
    failure: z.object({ type: text }).nullish(),
  }),
  item('contextCompaction', {}),
])
export type Item = z.infer<typeof Item>

const TurnError = z.object({ message: text, codexErrorInfo: z.unknown().optional() })
export type TurnError = z.infer<typeof TurnError>

const Turn = z.object({ id: text, status: text, error: TurnError.nullish() })
export type Turn = z.infer<typeof Turn>

const count = z.number().catch(0)
const Tokens = z.object({
  totalTokens: count,
  inputTokens: count,
  cachedInputTokens: count,
  cacheWriteInputTokens: count,
  outputTokens: count,
})
const LimitWindow = z.object({
  usedPercent: z.number(),
  windowDurationMins: z.number().nullish(),
  resetsAt: z.number().nullish(),
})
export type LimitWindow = z.infer<typeof LimitWindow>

const message = <Method extends string, Shape extends z.ZodRawShape>(method: Method, shape: Shape) =>
  z.object({ method: z.literal(method), params: z.object(shape) })
const delta = { ...inThread, itemId: text, delta: text }

export const Notification = z.discriminatedUnion('method', [
  message('turn/started', { ...inThread, turn: Turn }),
  message('turn/completed', { ...inThread, turn: Turn }),
  message('item/started', { ...inThread, item: Item }),
  message('item/completed', { ...inThread, item: Item }),
  message('item/agentMessage/delta', delta),
  message('item/commandExecution/outputDelta', delta),
  message('item/reasoning/summaryTextDelta', delta),
  message('item/reasoning/textDelta', delta),
  message('item/reasoning/summaryPartAdded', inThread),
  message('turn/plan/updated', { ...inThread, plan: z.array(z.object({ step: text, status: text })) }),
  message('thread/tokenUsage/updated', {
    ...inThread,
    turnId: text,
    tokenUsage: z.object({ total: Tokens, last: Tokens, modelContextWindow: z.number().nullish() }),
  }),
  message('account/rateLimits/updated', {
    rateLimits: z.object({ primary: LimitWindow.nullish(), secondary: LimitWindow.nullish() }),
  }),
  message('error', { ...inThread, error: TurnError, willRetry: z.boolean() }),
  message('model/rerouted', { fromModel: text, toModel: text }),
  message('item/mcpToolCall/progress', { itemId: text, message: text }),
  message('item/autoApprovalReview/completed', {
    review: z.object({ status: text, rationale: text.nullish() }),
  }),
  message('hook/started', { run: z.object({ id: text }) }),
  message('hook/completed', {
    run: z.object({
      id: text,
      eventName: text,
      source: text,
      status: text,
      entries: z.array(z.object({ kind: text, text })),
    }),
  }),
  message('warning', { message: text }),
  message('guardianWarning', { message: text }),
  message('configWarning', { summary: text }),
  message('mcpServer/startupStatus/updated', {
    name: text,
    status: text,
    error: text.nullish(),
    failureReason: text.nullish(),
  }),
  message('serverRequest/resolved', { requestId: z.union([text, z.number()]) }),
])
export type Notification = z.infer<typeof Notification>
export type Params<Method> = Extract<Notification | ServerRequest, { method: Method }>['params']

export const ServerRequest = z.discriminatedUnion('method', [
  message('item/commandExecution/requestApproval', {
    ...inThread,
    itemId: text,
    kind: text.default('command'),
    command: text.nullish(),
    cwd: text.nullish(),
    reason: text.nullish(),
    networkApprovalContext: z.object({ host: text }).nullish(),
  }),
  message('item/fileChange/requestApproval', { ...inThread, itemId: text }),
  message('mcpServer/elicitation/request', {
    ...inThread,
    serverName: text,
    mode: text.optional(),
    message: text.optional(),
    url: text.optional(),
    requestedSchema: z.unknown().optional(),
    _meta: z
      .object({ codex_approval_kind: z.literal('mcp_tool_call'), tool_name: text, tool_params: Input })
      .optional()
      .catch(undefined),
  }),
  message('item/tool/requestUserInput', {
    questions: z.array(
      z.object({
        id: text,
        question: text,
        options: z.array(z.object({ label: text, description: text.optional() })).nullish(),
      }),
    ),
  }),
])
export type ServerRequest = z.infer<typeof ServerRequest>

export const Initialized = z.object({ userAgent: text })
export const Opened = z.object({
  thread: z.object({ id: text }),
  model: text,
  instructionSources: z.array(text).default([]),
})
export const Account = z.object({
  account: z.object({ type: text }).nullish(),
  requiresOpenaiAuth: z.boolean(),
})

export const Configuration = z.object({
  config: z.object({
    model: text.nullish(),
    model_reasoning_effort: text.nullish(),
    model_reasoning_summary: text.nullish(),
    mcp_servers: Input,
    /** Codex stops reading `AGENTS.md` files once they come to this much. */
    project_doc_max_bytes: z.number().catch(32 * 1024),
  }),
})
export type Configuration = z.infer<typeof Configuration>['config'] & { payer?: string }

const listOf = <Shape extends z.ZodRawShape>(shape: Shape) => z.object({ data: z.array(z.object(shape)) })

export const Hooks = listOf({ hooks: z.array(z.object({ key: text, currentHash: text, source: text })) })
export const Profiles = listOf({ id: text, allowed: z.boolean().default(true) })
export const McpServer = z.object({
  name: text,
  tools: z.record(
    text,
    z.object({ name: text, _meta: z.object({ connector_name: text }).optional().catch(undefined) }),
  ),
})
export const Skills = listOf({
  skills: z.array(z.object({ name: text, description: text, path: text, enabled: z.boolean() })),
  errors: z.array(z.object({ path: text, message: text })).default([]),
})
export const Model = z.object({
  model: text,
  displayName: text,
  isDefault: z.boolean(),
  supportedReasoningEfforts: z.array(z.object({ reasoningEffort: text })),
})
