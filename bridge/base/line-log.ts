import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { orUndefined } from '#core/text/or-undefined'
import { firstBytes } from './files'
import { orLog } from './log'
import { refuseNewerFormat } from './stored-file'

const format = 1
const heading = JSON.stringify({ format })

/** A file of JSON lines that is only added to, so that a crash spoils one line at most and writers need no lock. */
export class LineLog<Entry extends object> {
  constructor(readonly path: string) {}

  add(...entries: Entry[]): void {
    const isNew = !existsSync(this.path)
    if (isNew) mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 })
    else this.#refuseNewer(firstBytes(this.path, 32).toString())
    // Each entry starts with a newline, so that it never joins a line that a crash left unfinished.
    const lines = entries.map((entry) => `\n${JSON.stringify(entry)}`).join('')
    // Another process may be starting the file too, and its heading needs a line of its own.
    appendFileSync(this.path, isNew ? `${heading}${lines}\n` : lines, { mode: 0o600 })
  }

  /** Logs a failure instead of throwing, for details that are not worth stopping a turn for. */
  addOrLog(entry: Entry): void {
    orLog(`${this.path} could not be added to`, () => this.add(entry))
  }

  read(): Entry[] {
    const text = existsSync(this.path) ? readFileSync(this.path, 'utf8') : ''
    this.#refuseNewer(text)
    return text
      .split('\n')
      .map((line) => orUndefined(() => JSON.parse(line) as Entry | null))
      .filter((entry): entry is Entry => typeof entry === 'object' && entry !== null && !('format' in entry))
  }

  remove(): void {
    rmSync(this.path, { force: true })
  }

  #refuseNewer(start: string): void {
    refuseNewerFormat(this.path, Number(/^\n?\{"format":(\d+)/.exec(start)?.[1] ?? format), format)
  }
}
