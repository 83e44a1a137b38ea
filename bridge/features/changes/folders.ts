import { join } from 'node:path'

/** Where in the data folder a turn's changes are. All but `unfinishedReverts` go after `diff.keep_days`. */
export function foldersIn(dataFolder: string) {
  return {
    turns: join(dataFolder, 'changes/turns'),
    /** Version 0.1 kept a turn's files in git packs, and made them in a scratch folder. */
    packs: join(dataFolder, 'snapshots/turns'),
    oldScratch: join(dataFolder, 'snapshots/scratch'),
    reverts: join(dataFolder, 'reverts/done'),
    unfinishedReverts: join(dataFolder, 'reverts/unfinished'),
  }
}
