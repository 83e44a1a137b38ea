import { randomUUID } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import type { ServerResponse } from 'node:http'
import { dirname } from 'node:path'
import { inDialect } from './acp-agents'
import { breakOff, chunksOf, firstHalf, type ModelRequest, type Step } from './script'

const blocksOf = (content: any): any[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? [])
const textOf = (content: any) =>
  blocksOf(content)
    .flatMap((block) => (block.type === 'text' ? [block.text] : []))
    .join('\n')
const withoutReminders = (text: string) =>
  text
    .replace(/<system-reminder>.*?<\/system-reminder>/gs, '')
    .replace(/<(current_datetime|system_reminder)>.*?<\/\1>/gs, '')
    .replace(/^Tool "[\w-]+" failed\. Additional guidance.*/s, '')
    .replace(/^Tool loaded\.$/m, '')
    .trim()
/** Claude keeps the finished calls of a cut response. */
const isFromCut = (content: any) => blocksOf(content).some(({ id }) => id?.startsWith('toolu_cut'))

export function readMessagesRequest(raw: string): ModelRequest {
  const body = JSON.parse(raw)
  const messages: any[] = body.messages
  const at = messages.findLastIndex(
    ({ role, content }) => role === 'user' && withoutReminders(textOf(content)),
  )
  const since = messages.slice(at + 1)
  return {
    body,
    raw,
    prompt: withoutReminders(textOf(messages[at]?.content)),
    responsesSoFar: since.filter(({ role, content }) => role === 'assistant' && !isFromCut(content)).length,
    toolResults: since
      .flatMap(({ content }) => blocksOf(content))
      .flatMap((block) => (block.type === 'tool_result' ? [textOf(block.content)] : [])),
  }
}

const limitError = (resetsAt: number) => ({
  status: 429,
  type: 'rate_limit_error',
  message: 'You have reached your usage limit.',
  headers: {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': String(resetsAt),
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  },
})

/** Claude shows the plan that its model has written to a file, not one in the call. */
function writePlanFile({ raw }: ModelRequest, plan: string): void {
  const [file] = /\/[^\s"`]+\/\.claude\/plans\/[\w-]+\.md/.exec(raw) ?? []
  if (!file) return
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, plan)
}

export async function answerMessages(request: ModelRequest, step: Step, response: ServerResponse) {
  const error = step.limit ? limitError(step.limit.resetsAt) : step.error
  if (error) {
    const { status, message, type = 'api_error', headers } = error
    response.writeHead(status, { 'content-type': 'application/json', 'x-should-retry': 'false', ...headers })
    return void response.end(JSON.stringify({ type: 'error', error: { type, message } }))
  }
  const usage = { input_tokens: step.inputTokens ?? 100, output_tokens: 1 }
  const message = {
    id: `msg_${randomUUID()}`,
    type: 'message',
    role: 'assistant',
    model: request.body.model,
    usage,
  }
  const { thinking, text, tools = [], isCut } = step
  const stop_reason = step.isRefusal ? 'refusal' : tools.length > 0 ? 'tool_use' : 'end_turn'
  const calls = tools.map((call) => {
    const { name, input } = inDialect(call, request.body.tools)
    if (name === 'ExitPlanMode' && typeof input.plan === 'string') writePlanFile(request, input.plan)
    return {
      type: 'tool_use',
      id: `toolu_${isCut ? 'cut' : ''}${randomUUID().replaceAll('-', '')}`,
      name,
      input,
    }
  })
  if (!request.body.stream) {
    // Claude asks in this way after a stream has broken.
    let whole = ''
    for await (const chunk of chunksOf(text ?? [])) whole += chunk
    const content = [...(whole ? [{ type: 'text', text: whole }] : []), ...calls]
    response.writeHead(200, { 'content-type': 'application/json' })
    if (isCut) return breakOff(response)
    return void response.end(JSON.stringify({ ...message, content, stop_reason }))
  }

  response.writeHead(200, { 'content-type': 'text/event-stream', ...step.headers })
  const send = (type: string, fields: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`)
  let index = 0
  const open = (block: object) => send('content_block_start', { index, content_block: block })
  const add = (delta: object) => send('content_block_delta', { index, delta })
  const close = () => send('content_block_stop', { index: index++ })

  send('message_start', { message: { ...message, content: [] } })
  if (thinking) {
    open({ type: 'thinking', thinking: '' })
    for await (const chunk of chunksOf(thinking)) add({ type: 'thinking_delta', thinking: chunk })
    if (isCut && text === undefined && calls.length === 0) return breakOff(response)
    add({ type: 'signature_delta', signature: 'scripted' })
    close()
  }
  for (const block of step.made ?? []) {
    open(block)
    close()
  }
  if (text !== undefined) {
    open({ type: 'text', text: '' })
    for await (const chunk of chunksOf(text)) add({ type: 'text_delta', text: chunk })
    if (isCut && calls.length === 0) return breakOff(response)
    close()
  }
  for (const call of calls) {
    const json = JSON.stringify(call.input)
    open({ ...call, input: {} })
    add({ type: 'input_json_delta', partial_json: firstHalf(json) })
    if (isCut && call === calls.at(-1)) return breakOff(response)
    add({ type: 'input_json_delta', partial_json: json.slice(firstHalf(json).length) })
    close()
  }
  if (isCut) return breakOff(response)
  send('message_delta', {
    delta: { stop_reason, stop_details: step.isRefusal ? { type: 'refusal', category: 'cyber' } : undefined },
    usage: { output_tokens: 10 },
  })
  send('message_stop')
  response.end()
}
