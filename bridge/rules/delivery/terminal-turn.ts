import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { groupBy } from '#core/map/group-by'
import { idFrom } from '#core/map/new-records'
import { limits } from '#core/protocol/limits'
import { LineLog } from '../../base/line-log'
import type { EarlierFiles } from '../passes/earlier-tree'
import type { Work } from './turn-end'

/** A line of the turn's log: a file that a tool was about to write, one that a command changed, or a sending back. */
type TurnLogEntry = { tree: string; path: string; how: 'write' | 'command' } | { how: 'sent back' }

function contentOf(file: string) {
  const stats = statSync(file, { throwIfNoEntry: false })
  return stats?.isFile() && stats.size <= limits.checkedFileBytes
    ? { bytes: readFileSync(file), mode: stats.mode }
    : undefined
}

/** What a terminal session's turn has changed, kept between its hooks. */
export class TerminalTurn {
  readonly #folder: string
  readonly #log: LineLog<TurnLogEntry>

  constructor(sessionFolder: string) {
    this.#folder = join(sessionFolder, 'turn')
    this.#log = new LineLog(join(this.#folder, 'log'))
  }

  /** Before the write, which may yet be refused or fail. */
  willWrite(tree: string, path: string): void {
    const isFirst = !this.#log
      .read()
      .some((each) => 'path' in each && each.tree === tree && each.path === path)
    this.#log.add({ tree, path, how: 'write' })
    const content = isFirst && contentOf(join(tree, path))
    if (content) writeFileSync(this.#copyOf(tree, path), content.bytes, { mode: content.mode | 0o600 })
  }

  changedByCommand(tree: string, paths: string[]): void {
    this.#log.add(...paths.map((path) => ({ tree, path, how: 'command' as const })))
  }

  sentBack(): void {
    this.#log.add({ how: 'sent back' })
  }

  end(): void {
    rmSync(this.#folder, { recursive: true, force: true })
  }

  /** The turn's work, in each tree that it changed. */
  work(): Omit<Work, 'projectId'>[] {
    const entries = this.#log.read()
    const timesSentBack = entries.filter(({ how }) => how === 'sent back').length
    const hasDeclined = entries.at(-1)?.how === 'sent back'
    const files = entries.filter((each) => 'path' in each)
    return [...groupBy(files, ({ tree }) => [tree])].map(([tree, own]) => {
      const byPath = [...groupBy(own, ({ path }) => [path])]
      const written: EarlierFiles = new Map(
        byPath.flatMap(([path, [first]]) =>
          first?.how === 'write' ? [[path, contentOf(this.#copyOf(tree, path))]] : [],
        ),
      )
      const isAsBefore = (path: string) => {
        const [then, now] = [written.get(path)?.bytes, contentOf(join(tree, path))?.bytes]
        return written.has(path) && (then && now ? now.equals(then) : then === now)
      }
      const changed = byPath.map(([path]) => path).filter((path) => !isAsBefore(path))
      // No copy is kept of what a command replaced.
      const earlier = async () => (written.size === byPath.length ? written : undefined)
      return { tree, changed, earlier, timesSentBack, hasDeclined }
    })
  }

  #copyOf(tree: string, path: string): string {
    return join(this.#folder, idFrom(tree, path))
  }
}
