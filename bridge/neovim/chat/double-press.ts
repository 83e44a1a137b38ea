/** Longer than the gap of a double tap or a held key, and too short to read an approval in. */
const gapMs = 300

/** One view's answering keys. A key that was pressed twice for one ask must not answer the next, unread. */
export class DoublePresses {
  #last: { key: string; askId: string | undefined; at: number } | undefined

  /** Throws if this press only continues one that was meant for another ask. */
  refuse(key: string, askId: string | undefined, now = performance.now()): void {
    const last = this.#last
    const continues = last?.key === key && now - last.at < gapMs
    const meantFor = continues ? (last.askId ?? askId) : askId
    this.#last = { key, askId: meantFor, at: now }
    if (askId !== undefined && askId !== meantFor)
      throw new Error('This is a new question. Look at it, then press the key again.')
  }
}
