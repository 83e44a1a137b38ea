import { randomUUID } from 'node:crypto'
import { messageOf } from '#core/text/message-of'
import { CliRequest, type Message } from './messages'

type Answerer = (request: CliRequest, signal: AbortSignal) => Promise<object>

/** Requests in both directions, on the same pipes as the conversation. */
export class ControlChannel {
  readonly #sent = new Map<string, (response: Message<'control_response'>['response']) => void>()
  readonly #received = new Map<string, AbortController>()
  #whyClosed: string | undefined

  constructor(
    private readonly write: (message: object) => void,
    private readonly answer: Answerer,
  ) {}

  refuseIfClosed(): void {
    if (this.#whyClosed) throw new Error(this.#whyClosed)
  }

  async request(subtype: string, fields: object = {}): Promise<unknown> {
    this.refuseIfClosed()
    const id = randomUUID()
    this.write({ type: 'control_request', request_id: id, request: { subtype, ...fields } })
    return new Promise((resolve, reject) =>
      this.#sent.set(id, ({ error, response }) =>
        error === undefined ? resolve(response) : reject(new Error(error)),
      ),
    )
  }

  read(message: Message): void {
    if (message.type === 'control_request') void this.#respond(message)
    else if (message.type === 'control_cancel_request') this.#received.get(message.request_id)?.abort()
    else if (message.type === 'control_response') {
      this.#sent.get(message.response.request_id)?.(message.response)
      this.#sent.delete(message.response.request_id)
    }
  }

  close(error: string): void {
    this.#whyClosed = error
    for (const open of this.#received.values()) open.abort()
    for (const [request_id, settle] of this.#sent) settle({ request_id, error })
  }

  async #respond({ request_id, request }: Message<'control_request'>): Promise<void> {
    const open = new AbortController()
    this.#received.set(request_id, open)
    let outcome: object
    try {
      const parsed = CliRequest.safeParse(request)
      if (!parsed.success)
        throw new Error(`Vibeward does not handle this ${String(request.subtype)} request.`)
      outcome = { subtype: 'success', response: await this.answer(parsed.data, open.signal) }
    } catch (error) {
      outcome = { subtype: 'error', error: messageOf(error) }
    }
    this.#received.delete(request_id)
    if (!open.signal.aborted) this.write({ type: 'control_response', response: { request_id, ...outcome } })
  }
}
