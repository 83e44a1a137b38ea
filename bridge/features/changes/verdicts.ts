import { EventEmitter } from 'node:events'
import { basename, join } from 'node:path'
import { z } from 'zod'
import type { FileVerdicts, UndoEvents, Verdict } from '#core/protocol/undo-calls'
import { StoredFile } from '../../base/stored-file'

const Stored = z.array(
  z.object({
    file: z.string(),
    parts: z.array(z.union([z.literal('kept'), z.object({ revert: z.string() }), z.null()])),
  }),
)

/** What was kept or reverted, by patch: a fork shows the same turns, and there is one set of files. */
export class Verdicts extends EventEmitter<{ change: [UndoEvents['verdicts']] }> {
  constructor(private readonly dataFolder: string) {
    super()
  }

  list(projectId: string, patch: string): FileVerdicts[] {
    return [...this.#fileOf(projectId, patch).data]
  }

  byFile(projectId: string, patch: string): Map<string, Verdict[]> {
    return new Map(this.list(projectId, patch).map(({ file, parts }) => [file, parts]))
  }

  change(projectId: string, patch: string, edit: (byFile: Map<string, Verdict[]>) => void): void {
    const byFile = this.byFile(projectId, patch)
    edit(byFile)
    const files = [...byFile].flatMap(([file, parts]) => (parts.some(Boolean) ? { file, parts } : []))
    this.#fileOf(projectId, patch).write(files)
    this.emit('change', { projectId, patch: basename(patch), files })
  }

  #fileOf(projectId: string, patch: string) {
    return new StoredFile(
      join(this.dataFolder, 'verdicts', projectId, `${basename(patch)}.json`),
      1,
      Stored,
      [],
    )
  }
}
