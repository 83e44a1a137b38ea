import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import type { ServerResponse } from 'node:http'
import { resolve } from 'node:path'
import { structuredPatch } from 'diff'
import { breakOff, chunksOf, type ModelRequest, type Step } from './script'

/**
 * Keeps Codex on loopback, and makes it wait for MCP servers that take over a second to start. The provider's table is
 * last, so that a test can add to it or begin another.
 */
export const codexConfig = (origin: string) => `model_provider = "scripted"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 0
analytics.enabled = false
features = { apps = false, plugins = false }

[model_providers.scripted]
name = "Scripted"
base_url = "${origin}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`

const textOf = (content: any): string =>
  typeof content === 'string'
    ? content
    : (content ?? []).map((part: any) => part.text ?? part.encrypted_content ?? '').join('\n')
const promptIn = ({ type, role, content }: any) =>
  role === 'user' || type === 'agent_message'
    ? textOf(content)
        .replace(/^# AGENTS\.md .*<\/INSTRUCTIONS>/s, '')
        .replace(/<(environment_context|context|skill|turn_aborted|image)\b.*?<\/\1>/gs, '')
        .trim()
    : ''
const unwrapped = (output: string) =>
  output
    .replace(/^Script \w+\nWall time.*\nOutput:\n+(Script error:\n)?/, '')
    .replace(/^(Command|Tool call) blocked by PreToolUse hook: (.*)\. (Command|Tool): .*$/s, '$2')

export function readResponsesRequest(raw: string): ModelRequest {
  const body = JSON.parse(raw)
  const items: any[] = body.input
  const at = items.findLastIndex(promptIn)
  const since = items.slice(at + 1)
  // The items of one response share the part of their ids that `answerResponses` chose.
  const responses = since.flatMap(({ id, call_id }) => /scripted([\da-f]{8})/.exec(call_id ?? id)?.[1] ?? [])
  return {
    body,
    raw,
    prompt: at < 0 ? '' : promptIn(items[at]),
    responsesSoFar: new Set(responses).size,
    toolResults: since.flatMap(({ output }) => (output === undefined ? [] : unwrapped(textOf(output)))),
  }
}

const marked = (sign: string, text: string) =>
  text === ''
    ? []
    : text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => sign + line)
const patchOf = (lines: string[]) => ['*** Begin Patch', ...lines, '*** End Patch\n'].join('\n')

function editPatch({ file_path, old_string, new_string, replace_all }: any, cwd: string): string {
  const before = readFileSync(resolve(cwd, file_path), 'utf8').replaceAll('\r\n', '\n')
  const after = before[replace_all ? 'replaceAll' : 'replace'](old_string, () => new_string)
  const hunks = before.includes(old_string)
    ? structuredPatch('', '', before, after).hunks.map(({ lines }) =>
        lines.filter((line) => line[0] !== '\\'),
      )
    : [[...marked('-', old_string), ...marked('+', new_string)]]
  return patchOf([`*** Update File: ${file_path}`, ...hunks.flatMap((lines) => ['@@', ...lines])])
}

/** A call in Claude's terms as Codex's tool and its argument. Codex's own names pass as they are. */
function translated(name: string, input: any, cwd: string): [tool: string, argument: any] {
  switch (name) {
    case 'Bash':
      return ['exec_command', { cmd: input.command, yield_time_ms: input.run_in_background ? 250 : 30_000 }]
    case 'Read':
      return ['exec_command', { cmd: `cat '${input.file_path}'` }]
    case 'Write':
      return ['apply_patch', patchOf([`*** Add File: ${input.file_path}`, ...marked('+', input.content)])]
    case 'Edit':
      return ['apply_patch', editPatch(input, cwd)]
    case 'apply_patch':
      return [name, patchOf(input.lines)]
    case 'TodoWrite':
      return [
        'update_plan',
        { plan: input.todos.map(({ content, status }: any) => ({ step: content, status })) },
      ]
    case 'AskUserQuestion':
      return [
        'request_user_input',
        { questions: input.questions.map((each: any, at: number) => ({ id: `q${at}`, ...each })) },
      ]
    case 'Agent':
      return [
        'spawn_agent',
        { task_name: `task_${randomUUID().slice(0, 8)}`, message: input.prompt, fork_turns: 'none' },
      ]
    default:
      return [name.replaceAll('-', '_'), input]
  }
}

const script = (tool: string, argument: unknown) => `// @exec: {"yield_time_ms": 600000}
const result = await tools.${tool}(${JSON.stringify(argument)})
text(result.output ?? result.content?.map((part) => part.text).join('\\n') ?? result)`

/** Newer models call most tools from JavaScript; older ones call them directly. */
function callItem({ body, raw }: ModelRequest, name: string, input: unknown): object {
  const [tool, argument] = translated(name, input, [...raw.matchAll(/<cwd>(.*?)<\/cwd>/g)].at(-1)?.[1] ?? '/')
  const direct = (called: string, namespace?: string) => ({
    type: 'function_call',
    name: called,
    namespace,
    arguments: JSON.stringify(argument),
  })
  if (tool.endsWith('_agent')) return direct(tool, 'collaboration')
  if (tool.startsWith('request_user_input')) return direct(tool)
  if (!body.tools) return { type: 'custom_tool_call', name: 'exec', input: script(tool, argument) }
  if (tool === 'apply_patch') return { type: 'custom_tool_call', name: tool, input: argument }
  const [, server, own] = /^(mcp__.+?)__(.+)$/.exec(tool) ?? []
  return server ? direct(own, server) : direct(tool)
}

function refuse(response: ServerResponse, { error, limit }: Step): void {
  const windows = limit && {
    'x-codex-primary-used-percent': '100',
    'x-codex-primary-window-minutes': '300',
    'x-codex-primary-reset-at': String(limit.resetsAt),
  }
  response.writeHead(error?.status ?? 429, {
    'content-type': 'application/json',
    ...windows,
    ...error?.headers,
  })
  const said = limit
    ? { type: 'usage_limit_reached', resets_at: limit.resetsAt }
    : { type: error?.type, message: error?.message }
  response.end(JSON.stringify({ error: said }))
}

export async function answerResponses(request: ModelRequest, given: Step, response: ServerResponse) {
  if (given.error || given.limit) return refuse(response, given)
  // Codex has no tool for a plan: it reads one out of the reply.
  const plan = given.tools?.find(({ name }) => name === 'ExitPlanMode')?.input.plan as string | undefined
  const step = plan ? { ...given, text: `<proposed_plan>\n${plan}\n</proposed_plan>`, tools: [] } : given

  response.writeHead(200, { 'content-type': 'text/event-stream', ...step.headers })
  const send = (type: string, fields: object) =>
    response.write(
      `event: response.${type}\ndata: ${JSON.stringify({ type: `response.${type}`, ...fields })}\n\n`,
    )
  const { thinking, text, tools = [], isCut } = step
  // What Codex keeps of a cut response is not counted in `responsesSoFar`.
  const id = `${isCut ? 'cut' : 'scripted'}${randomUUID().slice(0, 8)}`
  async function stream(event: string, chunks: NonNullable<Step['text']>): Promise<string> {
    let whole = ''
    for await (const delta of chunksOf(chunks)) {
      send(event, { delta, summary_index: 0 })
      whole += delta
    }
    return whole
  }

  send('created', { response: { id } })
  if (thinking) {
    const item = { type: 'reasoning', id: `rs_${id}`, summary: [] }
    send('output_item.added', { item })
    const summary = [{ type: 'summary_text', text: await stream('reasoning_summary_text.delta', thinking) }]
    if (isCut && text === undefined && tools.length === 0) return breakOff(response)
    send('output_item.done', { item: { ...item, summary } })
  }
  for (const item of step.made ?? []) {
    send('output_item.added', { item })
    send('output_item.done', { item })
  }
  if (text !== undefined) {
    const item = { type: 'message', id: `msg_${id}`, role: 'assistant', content: [] }
    send('output_item.added', { item })
    const content = [{ type: 'output_text', text: await stream('output_text.delta', text) }]
    if (isCut && tools.length === 0) return breakOff(response)
    send('output_item.done', { item: { ...item, content } })
  }
  for (const [at, { name, input }] of tools.entries()) {
    const item = { ...callItem(request, name, input), call_id: `call_${id}_${at}` }
    send(isCut && at === tools.length - 1 ? 'output_item.added' : 'output_item.done', { item })
  }
  if (isCut) return breakOff(response)
  const { inputTokens = 100 } = step
  const usage = { input_tokens: inputTokens, output_tokens: 10, total_tokens: inputTokens + 10 }
  send('completed', { response: { id, usage } })
  response.end()
}
