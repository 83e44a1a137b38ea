import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createWriteStream, existsSync, openSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { extract, Header, Pack, ReadEntry } from 'tar'
import { z } from 'zod'
import { Id } from '#core/protocol/project-calls'
import { messageOf } from '#core/text/message-of'
import { StoredFile } from '../base/stored-file'
import { CommitId, KeptSubmodule } from '../git/worktrees/removal'
import { staysInside } from '../git/worktrees/submodules'

// A backup is a .tar.gz, so that `tar` alone gets at the text: the manifest, `data/` as in the data folder,
// and `projects/ID/` with each project's own files.

const format = 1
const manifestName = 'vibeward-backup.json'

const MemberName = z.string().refine(staysInside)

const Manifest = z.object({
  madeAt: z.number(),
  chats: z.array(
    z.object({
      projectId: Id,
      /** From the project's root, or absolute. */
      path: z.string(),
      /** Its name in the backup. */
      file: MemberName,
      /** Names its folder in `data/chats/`. */
      id: Id.optional(),
    }),
  ),
  worktrees: z
    .array(
      z.object({
        projectId: Id,
        name: z.string(),
        packed: z.array(
          z.object({
            commit: CommitId,
            file: MemberName,
            submodule: KeptSubmodule.omit({ commit: true }).optional(),
          }),
        ),
      }),
    )
    .default([]),
})
export type Manifest = z.infer<typeof Manifest>

export interface Member {
  name: string
  bytes: Buffer
  mtime?: Date
  mode?: number
}

export function manifestMember(data: z.input<typeof Manifest>): Member {
  return { name: manifestName, bytes: Buffer.from(JSON.stringify({ format, data }, null, 1)) }
}

/** Each member is read whole before it is packed: a file that the bridge replaces meanwhile would break a stream. */
export async function writeArchive(file: string, members: Iterable<Member>): Promise<void> {
  const unfinished = `${file}.${randomUUID().slice(0, 8)}.partial`
  const pack = new Pack({ gzip: { level: 1 }, portable: true })
  async function packAll(): Promise<void> {
    for (const { name, bytes, mtime = new Date(), mode = 0o600 } of members) {
      const entry = new ReadEntry(new Header({ path: name, type: 'File', size: bytes.length, mtime, mode }))
      const packed = once(entry, 'end')
      pack.add(entry)
      entry.end(bytes)
      await packed
    }
    pack.end()
  }
  try {
    const output = createWriteStream('', { fd: openSync(unfinished, 'wx', 0o600), flush: true })
    await Promise.all([pipeline(pack, output), packAll()])
    renameSync(unfinished, file)
  } catch (error) {
    pack.destroy()
    rmSync(unfinished, { force: true })
    throw new Error(`No backup was written to ${file}: ${messageOf(error)}`, { cause: error })
  }
}

/** Into an empty folder. Only plain files come out, and none lands outside it. */
export async function unpackArchive(file: string, folder: string): Promise<Manifest> {
  if (!existsSync(file)) throw new Error(`There is no file at ${file}.`)
  const refusal = (cause: string) =>
    new Error(`${file} cannot be read as a backup of Vibeward (${cause}). Nothing was changed.`)
  try {
    await extract({
      file,
      cwd: folder,
      strict: true,
      preserveOwner: false,
      // A log that an agent printed can shrink by more than the default allows.
      maxDecompressionRatio: Infinity,
      filter: (_, entry) => 'type' in entry && entry.type === 'File',
    })
  } catch (error) {
    throw refusal(messageOf(error))
  }
  const path = join(folder, manifestName)
  const manifest = new StoredFile(path, format, Manifest.optional(), undefined).data
  if (!manifest) throw refusal(`it holds no ${manifestName}`)
  return manifest
}
