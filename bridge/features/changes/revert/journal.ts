import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { mkdir, rename, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { z } from 'zod'
import { StoredFile } from '../../../base/stored-file'
import { foldersIn } from '../folders'
import type { Entry, Move } from './work-tree'

/** What a revert does to one file of one turn. */
export interface Step extends Move {
  root: string
  patch: string
  file: string
  /** Which of the file's parts it takes back, and how many there are. */
  parts: number[]
  partCount: number
  /** For the agent: the file, and which lines of it. */
  label: string
}

/** All that a revert overwrites and writes. It is on disk before any file is touched. */
export interface Journal {
  id: string
  projectId: string
  chatId: string
  at: number
  /** The revert that this one takes back. */
  undoes?: string
  steps: Step[]
}

const text = z.string()
const Side = z.object({ path: text, mode: z.number(), at: z.number(), size: z.number() }).optional()
const Stored = z.object({
  projectId: text,
  chatId: text,
  at: z.number(),
  undoes: text.optional(),
  steps: z.array(
    z.object({
      root: text,
      patch: text,
      file: text,
      parts: z.array(z.number()),
      partCount: z.number(),
      label: text,
      from: Side,
      to: Side,
    }),
  ),
})
const fileIn = (folder: string) =>
  new StoredFile(join(folder, 'revert.json'), 1, Stored.optional(), undefined)

export class Journals {
  readonly #done: string
  readonly #unfinished: string

  constructor(dataFolder: string) {
    this.#done = foldersIn(dataFolder).reverts
    this.#unfinished = foldersIn(dataFolder).unfinishedReverts
  }

  async begin({ id, steps, ...rest }: Journal): Promise<void> {
    const folder = join(this.#unfinished, id)
    const contents: Buffer[] = []
    let end = 0
    function stored(entry: Entry | undefined): z.infer<typeof Side> {
      if (!entry) return undefined
      const { path, mode, content } = entry
      contents.push(content)
      end += content.length
      return { path, mode, at: end - content.length, size: content.length }
    }
    const sides = steps.map((step) => ({ ...step, from: stored(step.from), to: stored(step.to) }))
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 })
      await writeFile(join(folder, 'contents'), Buffer.concat(contents), { mode: 0o600, flush: true })
      fileIn(folder).write({ ...rest, steps: sides })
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
    return read(join(this.#done, basename(id)))
  }

  /** One that was not written to its end has touched nothing, and is dropped. */
  unfinished(): Journal[] {
    return readdirSync(this.#unfinished).flatMap((id) => {
      const journal = read(join(this.#unfinished, id))
      if (!journal) this.#abandon(id)
      return journal ?? []
    })
  }
}

function read(folder: string): Journal | undefined {
  const stored = existsSync(folder) ? fileIn(folder).data : undefined
  if (!stored) return undefined
  const contents = readFileSync(join(folder, 'contents'))
  const entry = (side: z.infer<typeof Side>) =>
    side && { path: side.path, mode: side.mode, content: contents.subarray(side.at, side.at + side.size) }
  const steps = stored.steps.map((step) => ({ ...step, from: entry(step.from), to: entry(step.to) }))
  return { ...stored, id: basename(folder), steps }
}
