import { messageOf } from '../../text/message-of'
import { readFrontmatter, type Frontmatter } from './frontmatter'
import { plainMarkdown } from './markdown'
import type { Unreadable } from './offer'
import { folderOf } from './paths'

/** A project's files as the importers see them. Paths count from the root and use forward slashes. */
export class SourceTree {
  readonly #files: Set<string>
  readonly #children = new Map<string, string[]>()
  readonly #remembered = new Map<unknown, unknown>()
  readonly #reasons = new Map<string, string>()

  constructor(
    readonly paths: readonly string[],
    private readonly readText: (path: string) => string,
  ) {
    this.#files = new Set(paths)
    for (const path of paths) this.#place(path)
  }

  hasFile(path: string): boolean {
    return this.#files.has(path)
  }

  hasFolder(path: string): boolean {
    return this.#children.has(path)
  }

  filesBelow(folder: string): string[] {
    const children = this.#children.get(folder) ?? []
    return children.flatMap((child) => (this.hasFolder(child) ? this.filesBelow(child) : child))
  }

  /** A folder's file by its lower-case name, however it is spelled on disk. */
  fileIn(folder: string, name: string): string | undefined {
    const wanted = `/${name}`
    return this.#children.get(folder)?.find((path) => `/${path.toLowerCase()}`.endsWith(wanted))
  }

  text(path: string): string {
    return plainMarkdown(this.readText(path))
  }

  markdown(path: string): Frontmatter {
    return readFrontmatter(this.text(path))
  }

  /** A file that fails is noted with the reason, and never stops the rest. */
  attempt<Result>(path: string | undefined, read: (path: string) => Result): Result | undefined {
    if (path === undefined) return undefined
    try {
      return read(path)
    } catch (error) {
      this.report(path, messageOf(error))
      return undefined
    }
  }

  report(path: string, reason: string): void {
    this.#reasons.set(path, reason)
  }

  get unreadable(): Unreadable[] {
    return [...this.#reasons].map(([source, reason]) => ({ source, reason }))
  }

  /** What many files share, such as a tool's configuration, is worked out once in a scan. */
  once<Result>(work: (tree: SourceTree) => Result): Result {
    if (!this.#remembered.has(work)) this.#remembered.set(work, work(this))
    return this.#remembered.get(work) as Result
  }

  #place(path: string): void {
    const folder = folderOf(path)
    const siblings = this.#children.get(folder)
    if (siblings) return void siblings.push(path)
    this.#children.set(folder, [path])
    if (folder !== '') this.#place(folder)
  }
}
