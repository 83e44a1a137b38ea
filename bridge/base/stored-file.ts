import { existsSync, readFileSync } from 'node:fs'
import { writeFileSync } from 'atomically'
import { z } from 'zod'
import { messageOf } from '#core/text/message-of'
import { orLog } from './log'

export class DamagedFile extends Error {}

export function refuseNewerFormat(path: string, found: number, known: number): void {
  if (found <= known) return
  throw new Error(
    `${path} was written by a newer Vibeward (format ${found}; this one reads ${known}). It was left untouched: update Vibeward.`,
  )
}

const Envelope = z.object({ format: z.number(), data: z.unknown() })

/** A small JSON file in the data folder, with a format version, replaced whole on each change. */
export class StoredFile<Data> {
  #data: Data

  constructor(
    readonly path: string,
    private readonly format: number,
    schema: z.ZodType<Data>,
    initial: Data,
  ) {
    if (!existsSync(path)) {
      this.#data = initial
      return
    }
    const text = readFileSync(path, 'utf8')
    const envelope = this.#orDamaged(() => Envelope.parse(JSON.parse(text)))
    refuseNewerFormat(path, envelope.format, format)
    this.#data = this.#orDamaged(() => schema.parse(envelope.data))
  }

  get data(): Readonly<Data> {
    return this.#data
  }

  /** Writes the file first. If that throws, `data` is unchanged. */
  write(data: Data): void {
    const text = JSON.stringify({ format: this.format, data }, null, 1)
    // No timeout: retrying a full disk in a loop would block the bridge.
    writeFileSync(this.path, text, { mode: 0o600, timeout: 0 })
    this.#data = data
  }

  /** Like `write`, but if the disk is full the failure is logged and the change is kept in memory. */
  writeOrHold(data: Data): void {
    this.hold(data)
    orLog(`${this.path} could not be saved`, () => this.write(data))
  }

  /** Changes it in memory alone. */
  hold(data: Data): void {
    this.#data = data
  }

  #orDamaged<Value>(read: () => Value): Value {
    try {
      return read()
    } catch (error) {
      const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)
      throw new DamagedFile(`${this.path} is damaged. Mend it, or move it away to start afresh.\n${cause}`)
    }
  }
}
