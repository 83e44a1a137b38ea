import type { MapHeads } from '#core/map/map-heads'
import { checksOf } from '#core/rules/checks'
import type { FileChange } from '../checks/checker'

/** What a command changed in one tree. Only the files that a check applies to have their texts. */
export interface CommandChanges {
  tree: string
  files: FileChange[]
}

/**
 * A command that changes more checked files than this is a checkout or a generator. Its changes are left to Review's
 * scan.
 */
export const mostChecked = 200

/** Whether anything depends on what a command changes. */
export function followsCommands(heads: MapHeads): boolean {
  return heads.mappings().length > 0 || checksOf(heads).rules.length > 0
}
