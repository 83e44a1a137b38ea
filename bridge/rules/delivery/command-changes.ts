import { join } from 'node:path'
import type { MapHeads } from '#core/map/map-heads'
import { checksOf } from '#core/rules/checks'
import { pathsOf } from '#core/rules/violations'
import type { Snapshots, TreeChange } from '../../git/snapshots'
import type { FileChange } from '../checks/checker'
import { blobTexts, textToCheck } from '../checks/file-text'

/** What a command changed in one tree. Only the files that a check applies to have their texts. */
export interface CommandChanges {
  tree: string
  files: FileChange[]
}

/** More is a checkout or a generator at work, and is left to Review. */
export const mostChecked = 200

/** Whether anything depends on what a command changes. */
export function followsCommands(heads: MapHeads): boolean {
  return heads.mappings().length > 0 || checksOf(heads).rules.length > 0
}

/** `after` is the tree as it is on disk now. */
export async function changesBetween(
  snapshots: Snapshots,
  before: string,
  after: string,
  heads: MapHeads,
): Promise<CommandChanges> {
  const index = checksOf(heads)
  const changes = await snapshots.changes(before, after)
  const governed = changes.filter((change) => pathsOf(change).some((path) => index.at(path).length > 0))
  const checked = new Set(governed.length > mostChecked ? [] : governed)
  const oldBlob = ({ change, blobs }: TreeChange) => (change === 'added' ? undefined : blobs[0])
  const texts = await blobTexts(
    await snapshots.git(),
    [...checked].flatMap((change) => oldBlob(change) ?? []),
  )
  const files = changes.map((change): FileChange => {
    const { path, from } = change
    if (!checked.has(change)) return { path, from }
    return {
      path,
      from,
      before: texts.get(oldBlob(change) ?? ''),
      after: textToCheck(join(snapshots.root, path)),
    }
  })
  return { tree: snapshots.root, files }
}
