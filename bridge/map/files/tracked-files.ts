import { readFileSync, statSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { namesIn } from '../../base/paths'
import { workTreeOf } from '../../projects/locate'
import { gitFolderOf, usesSha256 } from './ignore-rules'

/** Whether git tracks this file, or one in this folder, whose path then ends in a slash. */
export type IsTracked = (path: string) => boolean

/**
 * Reads git's index file directly, since git may not run in an untrusted folder. Each index is read once, on first
 * use.
 */
export function trackedIn(root: string): IsTracked {
  const trees = new Map<string, Set<string>>()
  const folders = new Map<string, { tracked?: Set<string>; prefix: string }>()

  function trackedFor(folder: string) {
    const tree = workTreeOf(folder)
    if (!tree) return { prefix: '' }
    if (!trees.has(tree)) trees.set(tree, pathsTrackedIn(tree))
    return { tracked: trees.get(tree), prefix: tree === folder ? '' : `${relative(tree, folder)}/` }
  }

  return (path) => {
    const folder = dirname(path)
    if (!folders.has(folder)) folders.set(folder, trackedFor(join(root, folder)))
    const { tracked, prefix } = folders.get(folder)!
    return !!tracked?.has(prefix + basename(path))
  }
}

/** The tracked files, and every folder above them. */
function pathsTrackedIn(tree: string): Set<string> {
  const [paths, folder, idBytes] = [new Set<string>(), gitFolderOf(tree), usesSha256(tree) ? 32 : 20]
  // With `core.splitIndex`, most entries are in a `sharedindex` file.
  for (const name of (namesIn(folder) ?? []).filter((each) => /^(index|sharedindex\.\w+)$/.test(each))) {
    try {
      const file = join(folder, name)
      for (let path of statSync(file).isFile() ? entriesOf(readFileSync(file), idBytes) : [])
        for (; path && !paths.has(path); path = path.slice(0, Math.max(0, path.lastIndexOf('/'))))
          paths.add(path)
    } catch {
      // Of a damaged index, the entries before the damage count.
    }
  }
  return paths
}

/** Versions 2 to 4 of `man gitformat-index`. */
function* entriesOf(index: Buffer, idBytes: number): Generator<string> {
  const isCompressed = index.readUInt32BE(4) === 4
  let [at, name] = [12, Buffer.alloc(0) as Buffer]
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flagsAt = at + 40 + idBytes
    let nameAt = flagsAt + (index.readUInt16BE(flagsAt) & 0x4000 ? 4 : 2)
    // Version 4 says how much to drop from the name before, and then gives only what follows.
    let dropped = -1
    for (let byte = 0x80; isCompressed && byte & 0x80;) {
      byte = index.readUInt8(nameAt++)
      dropped = (dropped + 1) * 128 + (byte & 0x7f)
    }
    const end = index.indexOf(0, nameAt)
    if (end < 0) return
    const given = index.subarray(nameAt, end)
    name = isCompressed ? Buffer.concat([name.subarray(0, name.length - dropped), given]) : given
    // Git's own limit is the system's. A crafted index could make each name longer than the last.
    if (name.length > 4096) return
    yield name.toString()
    at = isCompressed ? end + 1 : at + ((end - at + 8) & ~7)
  }
}
