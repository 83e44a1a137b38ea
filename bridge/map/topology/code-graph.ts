import { createHash } from 'node:crypto'
import { join } from 'node:path'
import {
  languageOf,
  type CodeFile,
  type Outline,
  type ParsedCode,
  type WrittenImport,
} from '#core/map/topology/code-file'
import { folderOf } from '#core/map/topology/paths'
import { importResolver, isFoundOnlyByPath, type ResolveImports } from '#core/map/topology/resolve/resolver'
import { pacer } from '../../base/pacer'
import { stampOf } from '../files/stamp'
import { CodeCache, codeOf, writeCodeCache, type CachedCode } from './code-cache'
import { readCode, workspaceOnDisk } from './read-code'

interface ParsedFile extends CachedCode {
  imports: WrittenImport[]
  problem: string | undefined
  /** Kept for Go, where an import leads to the files that declare what it uses. */
  declared: Set<string> | undefined
  /** The files it imports, once resolved. */
  targets?: string[]
}

/** Gives a file's `ParsedCode` as JSON. */
export type CodeReader = (path: string) => Promise<string>

export interface GraphUpdate {
  /** Each reads one file after another, beside this process. */
  helpers?: CodeReader[]
  signal?: AbortSignal
  onProgress?: (done: number, total: number) => void
}

/** A project's files, symbols and imports. Each change costs what it touches, and a cancelled update goes on later. */
export class CodeGraph {
  readonly #entries = new Map<string, ParsedFile>()
  readonly #cacheIsNewer: boolean
  #files: readonly string[] = []
  #listed = new Set<string>()
  /** Files to look at: true if known to be written, false if their stamp decides. */
  readonly #waiting = new Map<string, boolean>()
  readonly #unresolved = new Set<string>()
  readonly #manifests = new Set<string>()
  /** The paths that resolving looked for in vain. */
  readonly #missed = new Set<string>()
  #resolve: ResolveImports = () => []
  #outline: Outline | undefined
  #unsaved = false

  constructor(
    private readonly root: string,
    private readonly cachePath: string,
  ) {
    const cache = new CodeCache(cachePath)
    this.#cacheIsNewer = cache.isNewer
    for (const path of cache.paths()) this.#store(path, cache.get(path))
  }

  /** `files` is the whole sorted list, given at first and whenever it has changed. */
  note(files: readonly string[] | undefined, changed: readonly string[]): void {
    const resolvesTheSame = !files || this.#takeList(files)
    for (const path of changed) if (this.#entries.has(path)) this.#waiting.set(path, true)
    if (!resolvesTheSame || changed.some((path) => this.#manifests.has(path))) this.#startResolvingAfresh()
  }

  /** True if every import still leads where it did. */
  #takeList(files: readonly string[]): boolean {
    const [before, now] = [this.#listed, new Set(files)]
    const added = files.filter((path) => !before.has(path))
    for (const path of added) if (languageOf(path)) this.#waiting.set(path, false)
    for (const path of this.#waiting.keys()) if (!now.has(path)) this.#waiting.delete(path)
    for (const path of this.#entries.keys()) if (!now.has(path)) this.#unsaved = this.#entries.delete(path)
    this.#files = files
    this.#listed = now
    this.#outline = undefined
    const onlyGrew = before.size > 0 && before.size + added.length === now.size
    return onlyGrew && added.every((path) => isFoundOnlyByPath(path) && !this.#missed.has(path))
  }

  /** How many files the next update has to parse for the first time. */
  get unread(): number {
    return [...this.#waiting.keys()].filter((path) => !this.#entries.has(path)).length
  }

  readonly read: CodeReader = async (path) => JSON.stringify(await readCode(this.root, path))

  async update({ helpers = [], signal, onProgress }: GraphUpdate = {}): Promise<void> {
    const pace = pacer(signal)
    let done = 0
    const total = this.#waiting.size
    // One iterator for all readers, so that each file goes to one of them.
    const waiting = this.#waiting.entries()
    const readers = [...helpers, this.read].map(async (read) => {
      for (const [path, written] of waiting) {
        // Taken before the read, so that a write in between shows as another stamp.
        const stamp = stampOf(join(this.root, path))
        if (written || stamp !== this.#entries.get(path)?.stamp) {
          this.#store(path, { stamp, json: await read(path) })
          this.#unsaved = true
        }
        this.#waiting.delete(path)
        onProgress?.(++done, total)
        await pace()
        signal?.throwIfAborted()
      }
    })
    await Promise.allSettled(readers)
    await Promise.all(readers)
    for (const path of this.#unresolved) {
      this.#unresolved.delete(path)
      const entry = this.#entries.get(path)
      if (!entry) continue
      const targets = [...new Set(this.#resolve(path, entry.imports).flatMap(({ files }) => files))]
      if (String(targets) !== String(entry.targets)) this.#outline = undefined
      entry.targets = targets
      await pace()
    }
  }

  outline(): Outline {
    if (this.#outline) return this.#outline
    const files = this.#files
    const positions = new Map(files.map((path, at) => [path, at]))
    const imports = files.map(
      (path) => this.#entries.get(path)?.targets?.flatMap((to) => positions.get(to) ?? []) ?? [],
    )
    const unparsed = files.flatMap((path): Outline['unparsed'] => {
      const problem = this.#entries.get(path)?.problem
      return problem ? [[path, problem]] : []
    })
    const digest = createHash('sha1')
      .update(JSON.stringify([files, imports, unparsed]))
      .digest('base64url')
    return (this.#outline = { digest, files, imports, unparsed })
  }

  file(path: string): CodeFile | undefined {
    const code = codeOf(this.#entries.get(path)?.json ?? '')
    return code && { ...code, imports: this.#resolve(path, code.imports) }
  }

  save(): void {
    if (this.#unsaved && !this.#cacheIsNewer) writeCodeCache(this.cachePath, this.#entries)
    this.#unsaved = false
  }

  #store(path: string, cached: CachedCode): void {
    // From the text even when just parsed: the parser's strings are slices that hold the whole source in memory.
    const code = codeOf(cached.json)
    if (!code) return
    const before = this.#entries.get(path)
    const declared = declaredIn(path, code)
    this.#entries.set(path, {
      ...cached,
      imports: code.imports,
      problem: code.problem,
      declared,
      targets: before?.targets,
    })
    this.#unresolved.add(path)
    if (code.problem !== before?.problem) this.#outline = undefined
    const namesChanged =
      before?.targets && declared && String([...declared]) !== String([...(before.declared ?? [])])
    if (namesChanged) this.#suspectImportersOf(folderOf(path))
  }

  #suspectImportersOf(folder: string): void {
    if (this.#unresolved.size >= this.#entries.size) return
    for (const [path, { targets }] of this.#entries) {
      if (targets?.some((to) => to.startsWith(folder) && folderOf(to) === folder)) this.#unresolved.add(path)
    }
  }

  #startResolvingAfresh(): void {
    const workspace = workspaceOnDisk(this.root, this.#files)
    this.#manifests.clear()
    this.#missed.clear()
    this.#resolve = importResolver({
      ...workspace,
      has: (path) => {
        if (!this.#listed.has(path)) this.#missed.add(path)
        return this.#listed.has(path)
      },
      read: (path) => {
        this.#manifests.add(path)
        return workspace.read(path)
      },
      declares: (path, name) => this.#entries.get(path)?.declared?.has(name) ?? false,
    })
    for (const path of this.#entries.keys()) this.#unresolved.add(path)
  }
}

function declaredIn(path: string, { symbols }: ParsedCode): Set<string> | undefined {
  if (languageOf(path) !== 'go') return undefined
  return new Set(
    symbols.filter(({ kind, name }) => kind !== 'method' && /^\p{Lu}/u.test(name)).map(({ name }) => name),
  )
}
