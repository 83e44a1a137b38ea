import { resolve } from 'node:path'
import { z } from 'zod'
import type { ToolCall } from '#core/permissions/types'
import { currentText } from '../../agents/file-text'
import { proposedWrite } from '../../agents/proposed-write'
import { isFile, jsonIfAny } from '../../base/files'
import { realPath } from '../../base/paths'
import type { FileChange } from '../checks/checker'
import type { ProjectFile } from './project-paths'

const BufferText = z.object({ file_path: z.string(), lines: z.string() })
const Edit = z.object({ file_path: z.string(), old_string: z.string(), new_string: z.string() })
const Cell = z.object({ notebook_path: z.string(), cell_id: z.string().optional(), new_source: z.string() })
const Notebook = z.object({
  cells: z.array(z.object({ id: z.string().optional(), source: z.union([z.string(), z.array(z.string())]) })),
})

/** Each file's text before and after a write that has not run yet. Files that would not change are left out. */
export function previewWrite(calls: ToolCall[], cwd: string, files: ProjectFile[]): FileChange[] {
  const writes = (files.length > 0 ? calls : []).flatMap((call) => {
    const write = proposedWrite(call, cwd) ?? otherWrite(call, cwd)
    return write ? { ...write, real: realPath(write.path), deletes: call.input.deleted === true } : []
  })
  const changes = files.map(({ path, real }): FileChange => {
    const write = writes.find((each) => each.real === real)
    if (!write) return { path, before: currentText(real) ?? '' }
    return {
      path,
      before: isFile(real) ? write.before : undefined,
      after: write.deletes ? undefined : write.after,
    }
  })
  return changes.filter(({ before, after }) => before !== after)
}

/** Where the file's new text cannot be worked out, only the replaced part is checked. */
function otherWrite({ input }: ToolCall, cwd: string) {
  const buffer = BufferText.safeParse(input).data
  if (buffer) {
    const path = resolve(cwd, buffer.file_path)
    return { path, before: currentText(path), after: buffer.lines }
  }
  const edit = Edit.safeParse(input).data
  if (edit) return { path: resolve(cwd, edit.file_path), before: edit.old_string, after: edit.new_string }
  const cell = Cell.safeParse(input).data
  if (!cell) return undefined
  const path = resolve(cwd, cell.notebook_path)
  const before = input.edit_mode === 'insert' ? '' : cellSource(path, cell.cell_id)
  return { path, before, after: input.edit_mode === 'delete' ? undefined : cell.new_source }
}

/** A cell with no id is named by its index. */
function cellSource(path: string, id: string | undefined): string {
  const { cells = [] } = jsonIfAny(path, Notebook) ?? {}
  return [cells.find((cell, at) => id === (cell.id ?? `cell-${at}`))?.source ?? ''].flat().join('')
}
