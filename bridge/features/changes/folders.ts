import { join } from 'node:path'

/** Where in the data folder a turn's changes are. All but `unfinishedReverts` go after `diff.keep_days`. */
export function foldersIn(dataFolder: string) {
  return {
    turns: join(dataFolder, 'changes/turns'),
    /** Git packs, in which version 0.1 kept a turn's files. */
    packs: join(dataFolder, 'snapshots/turns'),
    reverts: join(dataFolder, 'reverts/done'),
    unfinishedReverts: join(dataFolder, 'reverts/unfinished'),
  }
}
