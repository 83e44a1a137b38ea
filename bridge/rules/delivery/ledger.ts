import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { idFrom } from '#core/map/new-records'
import { SessionMemory, type MemoryEntry } from '#core/rules/memory'
import { log } from '../../base/log'
import { refuseNewerFormat } from '../../base/stored-file'

const format = 1
const keptMs = 60 * 86_400_000

const sessionsFolder = (dataFolder: string) => join(dataFolder, 'rules/sessions')

/** By the CLI's own id, so a session is the same one in a chat and in a terminal. */
export const sessionFolder = (dataFolder: string, sessionId: string) =>
  join(sessionsFolder(dataFolder), idFrom(sessionId))

/** A session that is resumed after this long is given its rules again. */
export function forgetOldSessions(dataFolder: string): void {
  const folder = sessionsFolder(dataFolder)
  for (const path of existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []) {
    const used = statSync(join(path, 'told.jsonl'), { throwIfNoEntry: false }) ?? statSync(path)
    if (Date.now() - used.mtimeMs > keptMs) rmSync(path, { recursive: true, force: true })
  }
}

/** A session's memory, kept in a file that is only appended to, so that hooks running at once need no lock. */
export class Ledger {
  readonly memory = new SessionMemory()
  #path: string | undefined
  #unsaved: MemoryEntry[] = []

  /** A new session has no folder until the CLI has named it. */
  constructor(folder?: string) {
    if (folder === undefined) return
    const path = (this.#path = join(folder, 'told.jsonl'))
    for (const line of existsSync(path) ? readFileSync(path, 'utf8').split('\n') : []) {
      const entry = parsed(line)
      if (entry && 'format' in entry) refuseNewerFormat(path, entry.format, format)
      else if (entry) this.memory.apply(entry)
    }
  }

  get folder(): string | undefined {
    return this.#path && dirname(this.#path)
  }

  keepIn(folder: string): void {
    this.#path = join(folder, 'told.jsonl')
    this.#save()
  }

  note(entry: MemoryEntry): void {
    if (!this.memory.apply(entry)) return
    this.#unsaved.push(entry)
    this.#save()
  }

  #save(): void {
    if (this.#path === undefined || this.#unsaved.length === 0) return
    try {
      const heading = existsSync(this.#path) ? [] : [{ format }]
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 })
      // Each entry starts with a newline, so that it never joins a line that a crash left unfinished.
      const lines = [...heading, ...this.#unsaved].map((entry) => `\n${JSON.stringify(entry)}`)
      appendFileSync(this.#path, lines.join(''), { mode: 0o600 })
      this.#unsaved = []
    } catch (error) {
      log('Which rules a session has seen could not be saved', error)
    }
  }

  /** False while some entries are only in memory. */
  get isSaved(): boolean {
    return this.#unsaved.length === 0
  }
}

function parsed(line: string): MemoryEntry | { format: number } | undefined {
  try {
    return line.startsWith('{') ? (JSON.parse(line) as MemoryEntry) : undefined
  } catch {
    return undefined
  }
}
