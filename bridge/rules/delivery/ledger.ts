import { rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { idFrom } from '#core/map/new-records'
import { SessionMemory, type MemoryEntry } from '#core/rules/memory'
import { LineLog } from '../../base/line-log'
import { log } from '../../base/log'
import { namesIn } from '../../base/paths'

const keptMs = 60 * 86_400_000

const sessionsFolder = (dataFolder: string) => join(dataFolder, 'rules/sessions')

/** By the CLI's own id, so a session is the same one in a chat and in a terminal. */
export const sessionFolder = (dataFolder: string, sessionId: string) =>
  join(sessionsFolder(dataFolder), idFrom(sessionId))

/** A session that is resumed after this long is given its rules again. */
export function forgetOldSessions(dataFolder: string): void {
  const folder = sessionsFolder(dataFolder)
  for (const path of (namesIn(folder) ?? []).map((name) => join(folder, name))) {
    const used = statSync(join(path, 'told.jsonl'), { throwIfNoEntry: false }) ?? statSync(path)
    if (Date.now() - used.mtimeMs > keptMs) rmSync(path, { recursive: true, force: true })
  }
}

/**
 * Records which rules a CLI session's agents have been told. The file is only appended to, so hooks that run at once
 * need no lock.
 */
export class Ledger {
  readonly memory = new SessionMemory()
  #log: LineLog<MemoryEntry> | undefined
  #unsaved: MemoryEntry[] = []

  /** A new session has no folder until the CLI has named it. */
  constructor(folder?: string) {
    if (folder !== undefined) this.keepIn(folder)
    for (const entry of this.#log?.read() ?? []) this.memory.apply(entry)
  }

  get folder(): string | undefined {
    return this.#log && dirname(this.#log.path)
  }

  keepIn(folder: string): void {
    this.#log = new LineLog(join(folder, 'told.jsonl'))
    this.#save()
  }

  note(entry: MemoryEntry): void {
    if (!this.memory.apply(entry)) return
    this.#unsaved.push(entry)
    this.#save()
  }

  #save(): void {
    if (!this.#log || this.#unsaved.length === 0) return
    try {
      this.#log.add(...this.#unsaved)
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
