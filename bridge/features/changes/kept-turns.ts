import { basename, join } from 'node:path'
import { z } from 'zod'
import { StoredFile } from '../../base/stored-file'
import { foldersIn } from './folders'

/** `id` names its content in the store. Without one, no copy was kept. */
const Side = z.object({
  path: z.string(),
  mode: z.number(),
  size: z.number(),
  id: z.string().optional(),
  folderMode: z.number().optional(),
})

const flag = z.boolean().optional()

/** See `NetChange`. Paths are from the turn's tree, or absolute outside it. */
const KeptFile = z.object({
  before: Side.optional(),
  after: Side.optional(),
  isFromCommand: flag,
  isFromBackground: flag,
  isShared: flag,
  isMovedIn: flag,
  isPartlyTheirs: flag,
  holds: z.string().optional(),
})
export type KeptFile = z.infer<typeof KeptFile>

/**
 * What a turn changed, byte for byte. It is in the data folder, so unlike a patch it cannot be forged by a cloned
 * repository.
 */
const KeptTurn = z.object({
  files: z.array(KeptFile),
  endedAt: z.number().optional(),
  /** The id of the whole diff. The patch may leave some files' text out, and `git clean` deletes it. */
  diff: z.string().optional(),
  /** The folder that its paths start from. */
  root: z.string().optional(),
  /** What the tree had checked out before and after. */
  switched: z.object({ from: z.string(), to: z.string() }).optional(),
})
export type KeptTurn = z.infer<typeof KeptTurn>

export const nameOf = ({ before, after }: KeptFile) => (after ?? before)?.path ?? ''

export function keptTurnFile(dataFolder: string, projectId: string, patch: string) {
  const path = join(foldersIn(dataFolder).turns, projectId, `${basename(patch)}.json`)
  return new StoredFile(path, 1, KeptTurn.optional(), undefined)
}
