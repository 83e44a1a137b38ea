import { messageOf } from '#core/text/message-of'

type Id = string | number

export interface Answer {
  result?: unknown
  error?: string
}

/** Matches each answer of a peer to the request that waits for it. */
export class SentRequests {
  readonly #waiting = new Map<Id | undefined, (answer: Answer) => void>()
  #lastId = 0
  #whyClosed: string | undefined

  refuseIfClosed(): void {
    if (this.#whyClosed !== undefined) throw new Error(this.#whyClosed)
  }

  /** `write` sends the request, under the id that it is given. */
  send(write: (id: Id) => void, id: Id = ++this.#lastId): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.refuseIfClosed()
      this.#waiting.set(id, ({ result, error }) =>
        error === undefined ? resolve(result) : reject(new Error(error)),
      )
      write(id)
    })
  }

  settle(id: Id | undefined, answer: Answer): void {
    this.#waiting.get(id)?.(answer)
    this.#waiting.delete(id)
  }

  /** Fails the requests that wait, and all later ones. */
  close(error: string): void {
    this.#whyClosed = error
    for (const id of this.#waiting.keys()) this.settle(id, { error })
  }
}

/** A peer's requests that are being worked on, and that it may withdraw. */
export class ReceivedRequests {
  readonly #open = new Map<Id, AbortController>()

  /** `write` sends the answer. A withdrawn request gets none. */
  async answer(
    id: Id,
    work: (signal: AbortSignal) => Promise<object>,
    write: (answer: Answer) => void,
  ): Promise<void> {
    const open = new AbortController()
    this.#open.set(id, open)
    let answer: Answer
    try {
      answer = { result: await work(open.signal) }
    } catch (error) {
      answer = { error: messageOf(error) }
    }
    this.#open.delete(id)
    if (!open.signal.aborted) write(answer)
  }

  withdraw(id: Id): void {
    this.#open.get(id)?.abort()
  }

  close(): void {
    for (const open of this.#open.values()) open.abort()
  }
}
