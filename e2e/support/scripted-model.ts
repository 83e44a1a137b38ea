import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { answerMessages, readMessagesRequest } from './anthropic-api'
import { answerResponses, readResponsesRequest } from './openai-api'
import type { ModelRequest, Step } from './script'

type Response = Step | string | ((request: ModelRequest) => Step | Promise<Step>)

const onePixel =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=='

const providers = [
  { path: /^\/v1\/messages(\?|$)/, read: readMessagesRequest, answer: answerMessages },
  { path: /^\/v1\/responses$/, read: readResponsesRequest, answer: answerResponses },
]

/** The only fake part of the tests: a model on loopback that follows scripts. */
export class ScriptedModel {
  readonly requests: ModelRequest[] = []
  #scripts: { trigger: string; responses: Response[] }[] = []
  #server = createServer((request, response) => void this.#answer(request, response))

  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`
  }

  /** Answers a prompt that holds `trigger` with these responses in turn. Anything else gets "ok". */
  on(trigger: string, ...responses: Response[]): void {
    this.#scripts.unshift({ trigger, responses })
  }

  /** The newest request for a prompt that holds `trigger`. */
  last(trigger: string): ModelRequest {
    const request = this.requests.findLast(({ prompt }) => prompt.includes(trigger))
    if (!request) throw new Error(`The model never got "${trigger}".`)
    return request
  }

  close(): void {
    this.#server.close()
    this.#server.closeAllConnections()
  }

  async #answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const raw = await text(incoming).catch(() => '')
    if (incoming.url === '/v1/images/generations')
      return void response.end(JSON.stringify({ created: 1, data: [{ b64_json: onePixel }] }))
    const provider = providers.find(({ path }) => path.test(incoming.url ?? ''))
    if (!provider || !raw) return void response.writeHead(404).end()
    const request = provider.read(raw)
    this.requests.push(request)
    // A prompt that failed or was stopped is sent again in front of the next one, so the last trigger wins.
    const end = ({ trigger }: { trigger: string }) => request.prompt.lastIndexOf(trigger) + trigger.length
    const [script] = this.#scripts
      .filter(({ trigger }) => request.prompt.includes(trigger))
      .sort((a, b) => end(b) - end(a))
    const next = script?.responses[request.responsesSoFar] ?? 'ok'
    const step =
      typeof next === 'function' ? await next(request) : typeof next === 'string' ? { text: next } : next
    if (step.isCut) script.responses.splice(request.responsesSoFar, 1)
    await provider.answer(request, step, response)
  }
}
