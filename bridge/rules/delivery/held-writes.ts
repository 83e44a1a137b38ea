import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { idFrom } from '#core/map/new-records'
import type { ToolCall } from '#core/permissions/types'
import { log } from '../../base/log'

/** Written as a file's whole content, it stands for the text of the write that was held. */
export const unchangedMarker = 'VIBEWARD_UNCHANGED'

/** A shorter write is not kept, since typing it again costs the agent no more than confirming it. */
const shortestKept = 300

const writeOf = ({ tool, input: { file_path: path, content } }: ToolCall) =>
  tool === 'Write' && typeof path === 'string' && typeof content === 'string' ? { path, content } : undefined

export const isConfirmation = (call: ToolCall) => writeOf(call)?.content.trim() === unchangedMarker

const heldFolder = (sessionFolder: string) => join(sessionFolder, 'held')

/** Call it when a turn ends. */
export function forgetHeldWrites(sessionFolder: string | undefined): void {
  if (sessionFolder) rmSync(heldFolder(sessionFolder), { recursive: true, force: true })
}

/** The texts of one agent's held writes, so that it need not type them again. On disk, for a terminal's hooks. */
export class HeldWrites {
  constructor(
    private readonly sessionFolder: string,
    private readonly agent: string,
    private readonly cwd: string,
  ) {}

  /** Gives the paths, as the agent spelled them, of the writes that it can now confirm. */
  keep(calls: ToolCall[]): string[] {
    // A move is a write and a deletion. Confirming only the write would make it a copy, so nothing is kept.
    const writes = calls.some(({ input }) => input.deleted)
      ? []
      : calls.flatMap((call) => writeOf(call) ?? [])
    const long = writes.filter(({ content }) => content.length >= shortestKept)
    try {
      if (long.length > 0) mkdirSync(heldFolder(this.sessionFolder), { recursive: true, mode: 0o700 })
      for (const { path, content } of long) writeFileSync(this.#fileOf(path), content, { mode: 0o600 })
      return long.map(({ path }) => path)
    } catch (error) {
      log('The text of a held write could not be kept', error)
      return []
    }
  }

  /**
   * The calls with each confirmation replaced by its text, or undefined if there is none to replace. Any write of a
   * file uses up its held text, so a late confirmation cannot undo newer work.
   */
  restore(calls: ToolCall[]): ToolCall[] | undefined {
    const restored = calls.map((call) => {
      const file = writeOf(call) && this.#fileOf(writeOf(call)!.path)
      if (!file || !existsSync(file)) return call
      const content = readFileSync(file, 'utf8')
      rmSync(file)
      return isConfirmation(call) ? { ...call, input: { ...call.input, content } } : call
    })
    return restored.some((call, at) => call !== calls[at]) ? restored : undefined
  }

  #fileOf(path: string): string {
    return join(heldFolder(this.sessionFolder), idFrom(this.agent, resolve(this.cwd, path)))
  }
}
