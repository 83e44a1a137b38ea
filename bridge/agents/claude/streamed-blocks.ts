/** The blocks of text that a turn has streamed, and which of them the CLI keeps. */
export class StreamedBlocks {
  /** Shown, but not yet sent whole. Those of a broken response never are. */
  readonly #unconfirmed = new Set<string>()
  readonly #byUuid = new Map<string, string>()

  constructor(private readonly retract: (blocks: string[]) => void) {}

  streamed(block: string): void {
    this.#unconfirmed.add(block)
  }

  /** The CLI sends blocks whole in the order in which it streamed them. */
  confirm(uuid = ''): void {
    const [oldest] = this.#unconfirmed
    if (oldest === undefined) return
    this.#unconfirmed.delete(oldest)
    this.#byUuid.set(uuid, oldest)
  }

  /**
   * Takes back the blocks of a response that broke off. That waits until the next response begins: without one, they
   * are all that there is to read.
   */
  responseBegan(): void {
    if (this.#unconfirmed.size > 0) this.retract([...this.#unconfirmed])
    this.#unconfirmed.clear()
  }

  /** Takes back the blocks of these messages. A block that was not streamed has its message's uuid as its name. */
  supersede(uuids: string[] = []): void {
    if (uuids.length > 0) this.retract(uuids.map((uuid) => this.#byUuid.get(uuid) ?? uuid))
  }
}
