import { randomUUID } from 'node:crypto'
import { mkdirSync, rmSync, statSync, type Stats } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { pacer } from '../../base/pacer'
import type { Environment } from '../../projects/environments'
import { readBlobs, sizesOf } from '../blobs'
import { Git, offline } from '../git'
import { pieceBytes, type ContentStore } from './content-store'
import type { Version } from './version'

// A file whose bytes are already in a commit needs no copy until it changes. That is all that git is asked for:
// every other file is copied, whatever git thinks of it.

const unconverted = ':(attr:!filter !ident !working-tree-encoding)'
const indexEntry =
  /H 100\d+ (\w+) 0\t([^\0]+)\0 +ctime: (\d+):(\d+)\n +mtime: (\d+):(\d+)\n.*\n.*\n +size: (\d+)/g
const bytesAtOnce = 8 * pieceBytes

export interface CommittedFile {
  id: string
  size: number
  gitFolder: string
  /** Its times when git last read it. Absent if that was too soon after it changed to rely on. */
  times?: [changedAt: number, modifiedAt: number]
}

/** By absolute path. Empty for a repository that git cannot read, or that has no commit yet. */
export async function committedFiles(git: Git): Promise<Map<string, CommittedFile>> {
  const found = new Map<string, CommittedFile>()
  const ask = (args: string[]) => git.text(args, { environment: offline })
  try {
    const [places, staged, entries] = await Promise.all([
      ask(['rev-parse', '--git-common-dir', '--git-path', 'index']),
      // Nothing keeps `git gc` from pruning what was only staged.
      ask(['diff-index', '--cached', '--name-only', '-z', 'HEAD', '--']),
      ask(['ls-files', '-s', '-v', '-z', '--debug', '--', unconverted]),
    ])
    const [gitFolder = '', index = ''] = places.split('\n').map((path) => resolve(git.folder, path))
    const [indexedAt, isStaged, pace] = [statSync(index).mtimeMs, new Set(staged.split('\0')), pacer()]
    for (const [, id = '', path = '', ...numbers] of entries.matchAll(indexEntry)) {
      await pace()
      const [changed = 0, changedNs = 0, modified = 0, modifiedNs = 0, size = 0] = numbers.map(Number)
      const [changedAt, modifiedAt] = [changed * 1000 + changedNs / 1e6, modified * 1000 + modifiedNs / 1e6]
      const times: CommittedFile['times'] = changedAt < indexedAt ? [changedAt, modifiedAt] : undefined
      if (!isStaged.has(path)) found.set(`${git.folder}/${path}`, { id, size, gitFolder, times })
    }
    // A blob of another size than its file has other line endings.
    const ids = [...found.values()].map(({ id }) => id)
    const sizes = await sizesOf(git, ids, { environment: offline })
    for (const [at, [path, { size }]] of [...found].entries()) if (sizes[at] !== size) found.delete(path)
    return found
  } catch {
    return new Map()
  }
}

export function isAsCommitted({ size, times }: CommittedFile, stats: Stats): boolean {
  const isSameTime = (a: number, b: number) => Math.abs(a - b) < 0.001
  return (
    !!times &&
    size === stats.size &&
    isSameTime(times[0], stats.ctimeMs) &&
    isSameTime(times[1], stats.mtimeMs)
  )
}

/** Copies into the store the contents that only git has. A version whose content git has lost loses its id. */
export async function fetchFromGit(store: ContentStore, versions: Version[], environment: Environment) {
  for (const gitFolder of new Set(versions.flatMap(({ inGit }) => inGit ?? []))) {
    // Git would not start if a submodule's own work tree has been deleted.
    const places = { GIT_DIR: gitFolder, GIT_WORK_TREE: dirname(gitFolder) }
    const git = new Git(dirname(gitFolder), { ...environment, ...offline, ...places })
    for (const batch of inBatches(versions.filter(({ inGit }) => inGit === gitFolder))) {
      const ids = await copyBlobs(git, store, batch).catch(() => [])
      for (const [at, version] of batch.entries()) Object.assign(version, { id: ids[at], inGit: undefined })
    }
  }
}

function inBatches(versions: Version[]): Version[][] {
  const batches: Version[][] = []
  let room = -1
  for (const version of versions) {
    if (version.size > room) {
      batches.push([])
      room = bytesAtOnce
    }
    batches.at(-1)?.push(version)
    room -= version.size
  }
  return batches
}

async function copyBlobs(git: Git, store: ContentStore, batch: Version[]): Promise<(string | undefined)[]> {
  const [first] = batch
  if (first?.id && first.size > bytesAtOnce) {
    const into = join(store.folder, 'incoming', randomUUID())
    mkdirSync(dirname(into), { recursive: true, mode: 0o700 })
    try {
      await git.bytes(['cat-file', 'blob', first.id], { into })
      return [store.keepFile(into)]
    } finally {
      rmSync(into, { force: true })
    }
  }
  const blobs = await readBlobs(
    git,
    batch.flatMap(({ id }) => id ?? []),
  )
  const [ids, pace] = [[] as (string | undefined)[], pacer()]
  for (const { id = '' } of batch) {
    await pace()
    ids.push(blobs.has(id) ? store.keepBytes(blobs.get(id)!) : undefined)
  }
  return ids
}
