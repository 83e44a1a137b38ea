import { existsSync, readFileSync, rmSync } from 'node:fs'
import { mkdir, rename } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { z } from 'zod'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { namesIn } from '../../../base/paths'
import { StoredFile } from '../../../base/stored-file'
import type { ContentStore } from '../../../git/calls/content-store'
import { foldersIn } from '../folders'
import type { ChangesNeeds } from '../needs'
import type { Switch } from './branch'
import type { FileOrLink, Move } from './work-tree'

/** Reverts run one at a time, since each depends on the verdicts, files and copies that the previous one left. */
export const inOrder = oneAtATime()

/** What a revert does to one file of one turn. */
export interface RevertStep extends Move {
  root: string
  patch: string
  file: string
  /** Which of the file's parts it takes back, and how many there are. */
  parts: number[]
  partCount: number
  /** For the agent: the file, and which lines of it. */
  label: string
  /** The file whose earlier content was moved into this one. It must be reverted too, or that content would be lost. */
  holds?: string
}

/** All that a revert overwrites and writes. It is on disk before any file is touched. */
export interface Journal {
  id: string
  projectId: string
  chatId: string
  at: number
  /** The revert that this one takes back. */
  undoes?: string
  switches?: Switch
  steps: RevertStep[]
}

const text = z.string()
const Side = z
  .object({ path: text, mode: z.number(), size: z.number(), folderMode: z.number().optional() })
  // Format 1 has the contents end to end in a file beside it.
  .and(z.union([z.object({ id: text }), z.object({ at: z.number() })]))
  .optional()
const Stored = z.object({
  projectId: text,
  chatId: text,
  at: z.number(),
  undoes: text.optional(),
  switches: z.object({ root: text, from: text, to: text }).optional(),
  steps: z.array(
    z.object({
      root: text,
      patch: text,
      file: text,
      parts: z.array(z.number()),
      partCount: z.number(),
      label: text,
      holds: text.optional(),
      from: Side,
      to: Side,
    }),
  ),
})
const fileIn = (folder: string) =>
  new StoredFile(join(folder, 'revert.json'), 2, Stored.optional(), undefined)

export class Journals {
  readonly #done: string
  readonly #unfinished: string
  readonly #store: ContentStore

  constructor({ dataFolder, callChanges }: ChangesNeeds) {
    this.#done = foldersIn(dataFolder).reverts
    this.#unfinished = foldersIn(dataFolder).unfinishedReverts
    this.#store = callChanges.watch.store
  }

  async begin({ id, ...journal }: Journal): Promise<void> {
    const folder = join(this.#unfinished, id)
    try {
      await this.#store.flush(journal.steps.flatMap(({ from }) => from?.id ?? []))
      await mkdir(folder, { recursive: true, mode: 0o700 })
      fileIn(folder).write(journal)
    } catch (error) {
      this.#abandon(id)
      throw error
    }
  }

  async finish(id: string): Promise<void> {
    await mkdir(this.#done, { recursive: true, mode: 0o700 })
    await rename(join(this.#unfinished, id), join(this.#done, id))
  }

  #abandon(id: string): void {
    rmSync(join(this.#unfinished, id), { recursive: true, force: true })
  }

  find(id: string): Journal | undefined {
    return this.#read(join(this.#done, basename(id)))
  }

  /** The reverts that a crash interrupted. One whose journal is incomplete has touched no file yet, and is dropped. */
  unfinished(): Journal[] {
    return (namesIn(this.#unfinished) ?? []).flatMap((id) => {
      const journal = this.#read(join(this.#unfinished, id))
      if (!journal) this.#abandon(id)
      return journal ?? []
    })
  }

  /** The contents in the store that any journal needs. */
  contentIds(): string[] {
    return [this.#done, this.#unfinished]
      .flatMap((folder) =>
        (namesIn(folder) ?? []).flatMap((id) => fileIn(join(folder, id)).data?.steps ?? []),
      )
      .flatMap(({ from, to }) => [from, to].flatMap((side) => (side && 'id' in side ? side.id : [])))
  }

  #read(folder: string): Journal | undefined {
    const stored = existsSync(folder) ? fileIn(folder).data : undefined
    if (!stored) return undefined
    let contents: Buffer | undefined
    const entry = (side: z.infer<typeof Side>): FileOrLink | undefined => {
      if (!side || 'id' in side) return side
      const { path, mode, at, size } = side
      contents ??= readFileSync(join(folder, 'contents'))
      return { path, mode, size, id: this.#store.keepBytes(contents.subarray(at, at + size)) }
    }
    const steps = stored.steps.map((step) => ({ ...step, from: entry(step.from), to: entry(step.to) }))
    return { ...stored, id: basename(folder), steps }
  }
}
