import { closeSync, constants, lstatSync, openSync, readFileSync, readSync, statSync } from 'node:fs'
import { mkdtemp, realpath, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { z } from 'zod'
import { orUndefined } from '#core/text/or-undefined'

const noThrow = { throwIfNoEntry: false }

/** Of a link, and not of where it leads. Undefined for a path that is not there or cannot be reached. */
export const entryAt = (path: string) => orUndefined(() => lstatSync(path, noThrow))
export const isFile = (path: string) => orUndefined(() => statSync(path, noThrow))?.isFile() === true
export const isDirectory = (path: string) =>
  orUndefined(() => statSync(path, noThrow))?.isDirectory() === true

/** Does not wait for a pipe's writer. */
export function firstBytes(path: string, most: number, flags = 0): Buffer {
  const [descriptor, bytes] = [openSync(path, flags | constants.O_NONBLOCK), Buffer.allocUnsafe(most)]
  try {
    return bytes.subarray(0, readSync(descriptor, bytes))
  } finally {
    closeSync(descriptor)
  }
}

/** Without its byte order mark. Undefined unless it is a readable, plain file: reading a pipe would hang. */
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
