import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { refuseNewerFormat } from '../../base/stored-file'

const format = 1

/** A file of JSON lines that is only added to, and is read back after a crash. */
export class LineLog<Entry> {
  constructor(readonly path: string) {}

  add(entries: Entry[]): void {
    if (entries.length === 0) return
    const heading = existsSync(this.path) ? '' : JSON.stringify({ format })
    if (heading) mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 })
    // The break comes first, so that a line torn by a crash spoils only itself.
    appendFileSync(this.path, `${heading}\n${JSON.stringify(entries)}`, { mode: 0o600 })
  }

  read(): Entry[] {
    const [heading = '', ...lines] = existsSync(this.path) ? readFileSync(this.path, 'utf8').split('\n') : []
    refuseNewerFormat(this.path, Number(/\d+/.exec(heading)?.[0] ?? format), format)
    return lines.flatMap((line) => {
      try {
        return JSON.parse(line) as Entry[]
      } catch {
        return []
      }
    })
  }

  remove(): void {
    rmSync(this.path, { force: true })
  }
}
