import { rmSync } from 'node:fs'
import { z } from 'zod'
import { DamagedFile, StoredFile } from '../base/stored-file'

/** A file that only the bridge writes, of what it can work out again: a damaged one is dropped. */
export function derivedFile<Data extends object>(path: string, empty: Data): StoredFile<Data> {
  const hasItsFields = (data: unknown) =>
    typeof data === 'object' && data !== null && Object.keys(empty).every((field) => field in data)
  return orStartedAfresh(path, z.custom<Data>(hasItsFields), empty)
}

export function orStartedAfresh<Data>(path: string, schema: z.ZodType<Data>, empty: Data): StoredFile<Data> {
  const open = () => new StoredFile(path, 1, schema, empty)
  try {
    return open()
  } catch (error) {
    if (!(error instanceof DamagedFile)) throw error
    rmSync(path, { force: true })
    return open()
  }
}
