import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { orLog } from './log'
import { StoredFile } from './stored-file'

// The version of the folder's layout, and of the files that have no room for their own, such as snapshots.

const fileIn = (dataFolder: string) => new StoredFile(join(dataFolder, 'format.json'), 1, z.null(), null)

export function refuseNewerFolder(dataFolder: string): void {
  fileIn(dataFolder)
}

export function markFolderFormat(dataFolder: string): void {
  const file = fileIn(dataFolder)
  if (!existsSync(file.path)) orLog("The data folder's format could not be noted", () => file.write(null))
}
