import { rmSync } from 'node:fs'
import { z } from 'zod'
import { DamagedFile, StoredFile } from '../base/stored-file'

/** A file that only the bridge writes, of what it can work out again: a damaged one is dropped. */
export function derivedFile<Data extends object>(path: string, empty: Data): StoredFile<Data> {
  const hasItsFields = (data: unknown) =>
    typeof data === 'object' && data !== null && Object.keys(empty).every((field) => field in data)
  const open = () => new StoredFile(path, 1, z.custom<Data>(hasItsFields), empty)
  try {
    return open()
  } catch (error) {
    if (!(error instanceof DamagedFile)) throw error
    rmSync(path, { force: true })
    return open()
  }
}
