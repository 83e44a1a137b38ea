import { closeSync, constants, lstatSync, openSync, readFileSync, readSync, statSync } from 'node:fs'
import { mkdtemp, realpath, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { z } from 'zod'
import { orUndefined } from '#core/text/or-undefined'

const noThrow = { throwIfNoEntry: false }

/** `lstat` that never throws: undefined for a path that is not there or cannot be reached. */
export const entryAt = (path: string) => orUndefined(() => lstatSync(path, noThrow))
export const isFile = (path: string) => orUndefined(() => statSync(path, noThrow))?.isFile() === true
export const isDirectory = (path: string) =>
  orUndefined(() => statSync(path, noThrow))?.isDirectory() === true

/** Up to `most` bytes from the start of a file. It opens without blocking, so a named pipe cannot hang it. */
export function firstBytes(path: string, most: number, flags = 0): Buffer {
  const [descriptor, bytes] = [openSync(path, flags | constants.O_NONBLOCK), Buffer.allocUnsafe(most)]
  try {
    return bytes.subarray(0, readSync(descriptor, bytes))
  } finally {
    closeSync(descriptor)
  }
}

/** A file's text without its byte order mark. Undefined unless it is a readable, plain file: a pipe would hang. */
export function textIfAny(path: string): string | undefined {
  return isFile(path) ? orUndefined(() => new TextDecoder().decode(readFileSync(path))) : undefined
}

/** Another program's JSON file. Undefined if it is missing or does not fit. */
export function jsonIfAny<Data>(path: string, schema: z.ZodType<Data>): Data | undefined {
  const text = textIfAny(path)
  return text ? orUndefined(() => schema.parse(JSON.parse(text))) : undefined
}

export async function withScratchFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'vibeward-')))
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }))
}
