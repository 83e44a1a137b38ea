import { LineLog } from '../../base/line-log'
import type { Difference, Version } from './version'

/** A tool call that may write. Its window is open from just before it runs until its result is in. */
export interface Call {
  id: string
  /** The real paths that it says it writes. */
  named: string[]
  /** Where it may also write what it does not name. Empty for a tool that only edits. */
  trees: string[]
  /** It is a command, which may take long enough for the person to save even a file that it names. */
  runs?: boolean
  /** It drives the editor, so what the editor saves meanwhile is its doing. */
  usesEditor?: boolean
  readsSecret?: boolean
}

/** A difference that arose inside a call's window. */
export interface Step extends Difference {
  call: string
  /** No edit accounts for it: it changed while a command ran, and so may be the person's. */
  isFromCommand?: boolean
  /** Only a command that was left running accounts for it. The person goes on working meanwhile, so it is as likely theirs. */
  isFromBackground?: boolean
  /** A call of another chat could account for it just as well. */
  isShared?: boolean
  /** The file is new here but older than the call, so it was moved or linked from somewhere. */
  isMovedIn?: boolean
  /** The call read a secret file, whose text this one may now hold. */
  readSecret?: boolean
}

export interface Window extends Call {
  openedAt: number
  /** What the recording's own tree had checked out then. */
  head?: string
  /** The bridge was killed while it was open, so it also spans the time until the next start. */
  isInterrupted?: boolean
  /** The call has its result, but its command goes on. */
  isLeftRunning?: boolean
}

export type RecordingEntry =
  | { root: string }
  | { opened: Window; found: [path: string, version?: Version | null][] }
  | { step: Step }
  /** The step at this index was the person's save after all. */
  | { disowned: number }
  | { leftRunning: string }
  | { closed: string; head?: string }

/** What one chat's calls have changed since its last turn ended. All of it is on disk as soon as it is known. */
export class Recording {
  readonly steps: Step[] = []
  readonly windows = new Map<string, Window>()
  /** Set if a call had the tree check out something else. */
  switched: { from: string; to: string } | undefined
  #unlogged: RecordingEntry[] = []

  /** `root` is the chat's own tree. */
  constructor(
    readonly root: string,
    private readonly log: LineLog<RecordingEntry[]>,
  ) {}

  /** The entry is on disk after the next `save`. */
  add(entry: RecordingEntry): void {
    this.#unlogged.push(entry)
    this.replay(entry)
  }

  replay(entry: RecordingEntry): void {
    if ('opened' in entry) this.windows.set(entry.opened.id, entry.opened)
    if ('step' in entry) this.steps.push(entry.step)
    const disowned = 'disowned' in entry && this.steps[entry.disowned]
    if (disowned) disowned.after = disowned.before
    const leftRunning = 'leftRunning' in entry && this.windows.get(entry.leftRunning)
    if (leftRunning) leftRunning.isLeftRunning = true
    if (!('closed' in entry)) return
    const [from, to] = [this.windows.get(entry.closed)?.head, entry.head]
    this.windows.delete(entry.closed)
    if (!from || !to || from === to) return
    const first = this.switched?.from ?? from
    this.switched = first === to ? undefined : { from: first, to }
  }

  save(): void {
    // As one line, so that a crash keeps all of them or none.
    if (this.#unlogged.length > 0) this.log.add(this.#unlogged)
    this.#unlogged = []
  }

  discard(): void {
    this.#unlogged = []
    this.log.remove()
  }
}
