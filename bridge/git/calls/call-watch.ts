import { createHash } from 'node:crypto'
import { rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { LineLog } from '../../base/line-log'
import { isInside, namesIn, realPath } from '../../base/paths'
import type { Environment } from '../../projects/environments'
import { fetchFromGit } from './committed-files'
import { ContentStore } from './content-store'
import { headOf } from './head'
import { Recording, type Call, type RecordingEntry, type Step, type Window } from './recording'
import { Tree } from './tree'
import { clockSlackMs, isFolder, isSameVersion, isUnchanged, keptVersion, statsOf } from './version'
import type { Difference, Version } from './version'

/** Whose calls they are. */
export interface Caller {
  /** Names its recording, also on disk. */
  id: string
  /** Its own tree. */
  root: string
  environment: Environment
  /** Whether a file is one that Vibeward writes itself, such as a chat. */
  isOurs: (path: string) => boolean
}

interface Open {
  recording: Recording
  window: Window
}

/**
 * Tells what each tool call changed, and keeps what it replaced. Files are read when a call's window opens and
 * when it closes. A difference goes to the calls whose windows are open then; if there are none, it is the person's.
 */
export class CallWatch {
  readonly store: ContentStore
  readonly #recordings = new Map<string, Recording>()
  readonly #trees = new Map<string, Tree>()
  /** The files that open windows name, as they were last seen. */
  readonly #named = new Map<string, Version | undefined>()
  readonly #closing = new WeakMap<Window, Promise<void>>()
  #looks = 0

  constructor(private readonly folder: string) {
    this.store = new ContentStore(join(folder, 'contents'))
  }

  /** Nothing is being recorded or looked at. */
  get isIdle(): boolean {
    return this.#recordings.size + this.#looks === 0 && this.interrupted().length === 0
  }

  recordingOf(callerId: string): Recording | undefined {
    return this.#recordings.get(callerId)
  }

  /** Reads a caller's tree ahead of its first command. */
  async prepare(caller: Caller): Promise<void> {
    if (!this.#trees.has(caller.root)) await this.#look(caller, [caller.root])
  }

  /** In the caller's tree, and in the known trees that hold it, as a project holds its worktrees. */
  async secretFiles(caller: Caller): Promise<string[]> {
    if (!this.#trees.get(caller.root)?.isKnown) await this.#look(caller, [caller.root])
    return [...this.#trees.values()].flatMap(({ root, secretFiles }) =>
      isInside(root, caller.root) ? [...secretFiles] : [],
    )
  }

  /** When this settles, what the call may replace is on disk. */
  async open(caller: Caller, call: Call): Promise<void> {
    await this.close(caller, call.id)
    await this.#look(caller, call.trees)
    // A folder in a watched tree is known by its files, or by a sample of them.
    const files = call.named.filter((path) => !statsOf(path)?.isDirectory() || !this.#isWatched(path, call))
    for (const path of files) this.#named.set(path, this.#readAgain(path))

    const recording = this.#recordings.get(caller.id) ?? this.#begin(caller)
    const head = call.trees.includes(recording.root) ? headOf(recording.root) : undefined
    const found = files.map((path): [string, Version?] => [path, this.#named.get(path)])
    recording.add({ opened: { ...call, openedAt: Date.now(), head }, found })
    this.#save()
  }

  /** Records what a call has changed so far. Its window stays open, for what its command goes on to change. */
  async leaveRunning(caller: Caller, callId: string): Promise<void> {
    const recording = this.#recordings.get(caller.id)
    const window = recording?.windows.get(callId)
    if (!recording || !window || window.isLeftRunning) return
    await this.#catchUp(caller, window)
    recording.add({ leftRunning: callId })
    this.#save()
  }

  /** It may be called any number of times. */
  async close(caller: Caller, callId: string): Promise<void> {
    const recording = this.#recordings.get(caller.id)
    const window = recording?.windows.get(callId)
    if (recording && window) {
      const closing = this.#closing.get(window) ?? this.#close(caller, { recording, window })
      this.#closing.set(window, closing)
      await closing
    }
  }

  /** The person wrote these files. `byEditor` is for a save that an editor reports. */
  personWrote(paths: string[], { byEditor = false } = {}): void {
    const open = this.#open()
    if (byEditor && open.some(({ window }) => window.usesEditor)) return
    for (const path of paths) {
      if (byEditor) this.#disown(path)
      const isWatched = open.length > 0 && (this.#named.has(path) || this.#treesOver(path).length > 0)
      if (isWatched) this.#readAgain(path, { isPersons: true })
    }
  }

  /** A look may find a save before the editor has reported it. */
  #disown(path: string): void {
    const savedAt = statsOf(path)?.mtimeMs
    for (const recording of this.#recordings.values()) {
      const at = recording.steps.findLastIndex((step) => step.path === path)
      const step = recording.steps[at]
      if (savedAt && step?.isFromCommand && step.after?.modifiedAt === savedAt)
        recording.add({ disowned: at })
    }
    this.#save()
  }

  /** Has the store hold both sides of these differences, which a look may have left to git. */
  fetch({ environment }: Caller, differences: Difference[]): Promise<void> {
    const versions = differences.flatMap(({ before, after }) => [before, after])
    return fetchFromGit(this.store, [...new Set(versions.filter((each) => each !== undefined))], environment)
  }

  /** Drops a recording once its steps are stored elsewhere. Windows that are still open go on in a new one. */
  finish(callerId: string, storedSteps: number): void {
    const recording = this.#recordings.get(callerId)
    if (!recording) return
    recording.discard()
    this.#recordings.delete(callerId)
    const later = recording.steps.slice(storedSteps)
    if (recording.windows.size + later.length === 0) return
    recording.steps.length = 0
    recording.switched = undefined
    this.#recordings.set(callerId, recording)
    recording.add({ root: recording.root })
    for (const step of later) recording.add({ step })
    for (const opened of recording.windows.values()) {
      const files = opened.named.filter((path) => this.#named.has(path))
      recording.add({ opened, found: files.map((path) => [path, this.#named.get(path)]) })
    }
    recording.save()
  }

  /** The callers whose recordings a killed bridge left on disk. */
  interrupted(): string[] {
    const ids = (namesIn(join(this.folder, 'recordings')) ?? []).map((name) => basename(name, '.jsonl'))
    return ids.filter((id) => !this.#recordings.has(id))
  }

  /** Takes up such recordings, before any other use. Windows that were open are closed now. */
  async resume(callers: Caller[]): Promise<void> {
    for (const caller of callers) this.#load(caller)
    const open = callers.flatMap((caller) =>
      [...(this.#recordings.get(caller.id)?.windows.keys() ?? [])].map((id) => ({ caller, id })),
    )
    for (const { caller, id } of open) await this.close(caller, id)
  }

  /** For a caller that is gone. */
  abandon(callerId: string): void {
    this.#recordings.delete(callerId)
    this.#logOf(callerId).remove()
  }

  /** Forgets the trees, so that the copies of their untouched files may be swept. Only while idle. */
  rest(): void {
    for (const tree of this.#trees.values()) tree.close()
    this.#trees.clear()
    rmSync(join(this.folder, 'trees'), { recursive: true, force: true })
  }

  #logOf(callerId: string): LineLog<RecordingEntry[]> {
    return new LineLog(join(this.folder, 'recordings', `${callerId}.jsonl`))
  }

  #begin({ id, root }: Caller): Recording {
    const recording = new Recording(root, this.#logOf(id))
    recording.add({ root })
    this.#recordings.set(id, recording)
    return recording
  }

  #load(caller: Caller): void {
    const [first, ...entries] = this.#logOf(caller.id).read().flat()
    if (!first || !('root' in first)) return this.abandon(caller.id)
    const recording = new Recording(first.root, this.#logOf(caller.id))
    const seen = new Map<string, Version | undefined>()
    for (const entry of entries) {
      recording.replay(entry)
      if ('found' in entry) for (const [path, version] of entry.found) seen.set(path, version ?? undefined)
      if ('step' in entry && seen.has(entry.step.path)) seen.set(entry.step.path, entry.step.after)
    }
    for (const window of recording.windows.values()) {
      for (const path of window.named) if (seen.has(path)) this.#named.set(path, seen.get(path))
      for (const root of window.trees) if (!this.#trees.has(root)) this.#treeOf(caller, root).resume()
      window.isInterrupted = true
    }
    this.#recordings.set(caller.id, recording)
  }

  async #close(caller: Caller, { recording, window }: Open): Promise<void> {
    try {
      await this.#catchUp(caller, window)
    } finally {
      recording.add({ closed: window.id, head: window.head && headOf(recording.root) })
      const stillNamed = new Set(this.#open().flatMap((open) => open.window.named))
      for (const path of window.named) if (!stillNamed.has(path)) this.#named.delete(path)
      this.#save()
    }
  }

  async #catchUp(caller: Caller, window: Window): Promise<void> {
    await this.#look(caller, window.trees)
    for (const path of window.named) if (this.#named.has(path)) this.#readAgain(path)
  }

  async #look(caller: Caller, roots: string[]): Promise<void> {
    this.#looks++
    try {
      for (const root of roots) await this.#treeOf(caller, root).look()
    } finally {
      this.#looks--
    }
  }

  #treeOf({ environment, isOurs }: Caller, root: string): Tree {
    const known = this.#trees.get(root)
    if (known) return known
    const name = createHash('sha256').update(root).digest('hex').slice(0, 16)
    const tree = new Tree(root, {
      store: this.store,
      log: new LineLog(join(this.folder, 'trees', `${name}.jsonl`)),
      environment,
      isOurs: (path) => path === `${root}/.vibing` || isOurs(path),
      onDifference: (difference) => this.#foundByLook(difference, root),
      beforeLogging: () => this.#save(),
    })
    this.#trees.set(root, tree)
    return tree
  }

  #treesOver(path: string): Tree[] {
    return [...this.#trees.values()].filter((tree) => tree.covers(path))
  }

  #isWatched(path: string, { trees }: Call): boolean {
    return trees.some((root) => {
      const tree = this.#trees.get(root)
      return root === path || tree?.covers(path) || tree?.get(path)
    })
  }

  #foundByLook({ path, before, after }: Difference, root: string): void {
    if (!this.#named.has(path)) return this.#attribute({ path, before, after }, [root])
    this.#attribute({ path, before: this.#named.get(path), after }, [root])
    this.#named.set(path, after)
  }

  /** Reads one file now, and accounts for how it differs from what was last seen of it. */
  #readAgain(path: string, { isPersons = false } = {}): Version | undefined {
    const trees = this.#treesOver(path)
    // Only a tree in which a command runs is up to date.
    const current = trees.find(({ root }) => this.#open().some(({ window }) => window.trees.includes(root)))
    const before = this.#named.has(path) ? this.#named.get(path) : (current ?? trees[0])?.get(path)
    // Behind a folder that has become a link, the path means another file.
    const found = realPath(dirname(path)) === dirname(path) ? statsOf(path) : undefined
    // A folder matters only if a call names it and it then goes.
    const isNewFolder =
      found?.isDirectory() && (trees.length > 0 || (this.#named.has(path) && !isFolder(before?.mode)))
    const stats = isNewFolder ? undefined : found
    const isInStore = stats && before?.id && !before.inGit && isUnchanged(before, stats)
    const after = isInStore ? before : stats && keptVersion(this.store, path, stats)
    if (after) after.folderMode ??= before?.folderMode

    const roots = trees.map(({ root }) => root)
    if (!isPersons) this.#attribute({ path, before, after }, roots)
    if (this.#named.has(path)) this.#named.set(path, after)
    for (const tree of trees) tree.set(path, after)
    return after
  }

  /**
   * An edit that names the file accounts for it best, then a command that names it, then any command there, and last
   * one that was left running.
   */
  #attribute(difference: Difference, roots: string[]): void {
    const { path, before, after } = difference
    if (isSameVersion(before, after)) return
    const open = this.#open()
    const names = ({ named }: Window) =>
      named.some((each) => each === path || (!after && path.startsWith(`${each}/`)))
    const runsThere = ({ trees }: Window) => trees.some((root) => roots.includes(root))
    const naming = open.filter(({ window }) => !window.isLeftRunning && names(window))
    const editing = naming.filter(({ window }) => window.trees.length === 0)
    const running = open.filter(({ window }) => !window.isLeftRunning && runsThere(window))
    const leftRunning = open.filter(({ window }) => names(window) || runsThere(window))
    const claimants = [editing, naming, running, leftRunning].find((each) => each.length > 0) ?? []

    const byRecording = new Map(claimants.map(({ recording, window }) => [recording, window]))
    for (const [recording, window] of byRecording) {
      const step: Step = { ...difference, call: window.id }
      if (window.runs || naming.length === 0 || window.isInterrupted) step.isFromCommand = true
      if (window.isLeftRunning) step.isFromBackground = true
      if (window.readsSecret) step.readSecret = true
      if (byRecording.size > 1) step.isShared = true
      const bornAt = (!before && after?.bornAt) || Infinity
      if (step.isFromCommand && bornAt < window.openedAt - clockSlackMs(bornAt)) step.isMovedIn = true
      recording.add({ step })
    }
  }

  #open(): Open[] {
    return [...this.#recordings.values()].flatMap((recording) =>
      [...recording.windows.values()].map((window) => ({ recording, window })),
    )
  }

  #save(): void {
    for (const recording of this.#recordings.values()) recording.save()
  }
}
