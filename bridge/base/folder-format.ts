import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { log } from './log'
import { StoredFile } from './stored-file'

// The version of the folder's layout, and of the files that have no room for their own, such as snapshots.

const fileIn = (dataFolder: string) => new StoredFile(join(dataFolder, 'format.json'), 1, z.null(), null)

export function refuseNewerFolder(dataFolder: string): void {
  fileIn(dataFolder)
}

export function markFolderFormat(dataFolder: string): void {
  const file = fileIn(dataFolder)
  try {
    if (!existsSync(file.path)) file.write(null)
  } catch (error) {
    log("The data folder's format could not be noted", error)
  }
}
