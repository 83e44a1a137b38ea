import { join } from 'node:path'

/** Where in the data folder a turn's changes are. What is in `kept` and `reverts` goes after `diff.keep_days`. */
export function foldersIn(dataFolder: string) {
  return {
    scratch: join(dataFolder, 'snapshots/scratch'),
    kept: join(dataFolder, 'snapshots/turns'),
    reverts: join(dataFolder, 'reverts/done'),
    unfinishedReverts: join(dataFolder, 'reverts/unfinished'),
  }
}

/** The packs in `kept` that are still being written, by name. A turn does not wait for its own. */
export const packing = new Map<string, Promise<unknown>>()
