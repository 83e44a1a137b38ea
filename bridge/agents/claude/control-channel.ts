import { randomUUID } from 'node:crypto'
import { ReceivedRequests, SentRequests } from '../../base/requests'
import { CliRequest, type Message } from './messages'

type Answerer = (request: CliRequest, signal: AbortSignal) => Promise<object>

/** For the trace. What the CLI answers about its settings, servers and account may hold keys. */
export const withoutAnswer = (line: string) =>
  line.startsWith('< {"type":"control_response"')
    ? line.replace(/("response":.*?"response":).*/, '$1…')
    : line

/** Requests in both directions, on the same pipes as the conversation. */
export class ControlChannel {
  readonly #sent = new SentRequests()
  readonly #received = new ReceivedRequests()

  constructor(
    private readonly write: (message: object) => void,
    private readonly answer: Answerer,
  ) {}

  refuseIfClosed(): void {
    this.#sent.refuseIfClosed()
  }

  request(subtype: string, fields: object = {}): Promise<unknown> {
    const request = { subtype, ...fields }
    return this.#sent.send(
      (request_id) => this.write({ type: 'control_request', request_id, request }),
      randomUUID(),
    )
  }

  read(message: Message): void {
    if (message.type === 'control_request') this.#respond(message)
    else if (message.type === 'control_cancel_request') this.#received.withdraw(message.request_id)
    else if (message.type === 'control_response') {
      const { request_id, response, error } = message.response
      this.#sent.settle(request_id, { result: response, error })
    }
  }

  close(error: string): void {
    this.#sent.close(error)
    this.#received.close()
  }

  #respond({ request_id, request }: Message<'control_request'>): void {
    const work = (signal: AbortSignal) => {
      const parsed = CliRequest.safeParse(request)
      if (!parsed.success)
        throw new Error(`Vibeward does not handle this ${String(request.subtype)} request.`)
      return this.answer(parsed.data, signal)
    }
    void this.#received.answer(request_id, work, ({ result, error }) => {
      const subtype = error === undefined ? 'success' : 'error'
      this.write({ type: 'control_response', response: { request_id, subtype, response: result, error } })
    })
  }
}
