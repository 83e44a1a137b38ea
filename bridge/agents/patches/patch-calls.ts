import { resolve } from 'node:path'
import type { ToolCall } from '#core/permissions/types'
import { currentText, diffOf } from '../file-text'
import { parsePatch, patched, type FilePatch } from './patch'

interface PatchReading {
  calls: ToolCall[]
  diff?: string
  /** Why the patch cannot be applied, for the model. */
  problem?: string
}

/** One call for each file that a patch changes, and a diff of them all. */
export function readPatch(patch: string, cwd: string): PatchReading {
  const files = parsePatch(patch)
  const readings = files.map((file) => readFilePatch(file, cwd))
  const paths = readings.flatMap(({ calls }) => calls.map(({ input }) => input.file_path))
  const problems = [
    files.length === 0 && 'The patch names no file.',
    new Set(paths).size < paths.length && 'The patch names a file twice. Give each file one section.',
    ...readings.map(({ problem }) => problem),
  ]
  return {
    calls: readings.flatMap(({ calls }) => calls),
    diff: readings.map(({ diff = '' }) => diff).join('\n'),
    problem: problems.filter(Boolean).join(' ') || undefined,
  }
}

/** The patch with each file that it adds given the content of the call that writes it. */
export function withContents(patch: string, cwd: string, calls: ToolCall[]): string {
  return patch.replace(
    /^(\*\*\* Add File: (.+))\r?\n(?:\+.*\r?\n)*/gm,
    (section, heading: string, path: string) => {
      const content = calls.find(({ input }) => input.file_path === resolve(cwd, path.trim()))?.input.content
      if (typeof content !== 'string') return section
      return `${heading}\n${content.replace(/[^\n]*\n/g, '+$&')}`
    },
  )
}

function readFilePatch(file: FilePatch, cwd: string): PatchReading {
  const path = resolve(cwd, file.path)
  const target = file.movedTo === undefined ? path : resolve(cwd, file.movedTo)
  const before = currentText(path)?.replaceAll('\r\n', '\n')
  const after = before === undefined && file.action === 'Update' ? undefined : patched(before ?? '', file)
  if (after === undefined) {
    return {
      calls: [...new Set([path, target])].map((file_path) => ({ tool: 'Edit', input: { file_path } })),
      problem:
        before === undefined
          ? `${file.path} is too large to patch, or is no file.`
          : `The lines to change were not found in ${file.path}. Read it again.`,
    }
  }

  const write = { tool: 'Write', input: { file_path: target, content: after } }
  const removal = { tool: 'Write', input: { file_path: path, content: '', deleted: true } }
  const [heading, calls]: [string, ToolCall[]] =
    file.action === 'Delete'
      ? [`Delete ${file.path}`, [removal]]
      : file.action === 'Add'
        ? [`Write ${file.path}`, [write]]
        : target === path
          ? [
              `Edit ${file.path}`,
              [{ tool: 'Edit', input: { file_path: path, ...replacement(before ?? '', after) } }],
            ]
          : [`Move ${file.path} to ${file.movedTo}`, [write, removal]]
  return { calls, diff: `${heading}\n${diffOf(before ?? '', after)}` }
}

/** Whole lines to replace, the first of their kind in the file, that turn `before` into `after`. */
function replacement(before: string, after: string) {
  const shortest = Math.min(before.length, after.length)
  let [head, tail] = [0, 0]
  while (head < shortest && before[head] === after[head]) head++
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  const lineEnd = before.indexOf('\n', before.length - tail)
  tail = lineEnd < 0 ? 0 : before.length - lineEnd
  const from = (start: number) => ({
    old_string: before.slice(start, before.length - tail),
    new_string: after.slice(start, after.length - tail),
  })
  for (let reach = 1; ; reach *= 4) {
    const start = head <= reach ? 0 : before.lastIndexOf('\n', head - reach - 1) + 1
    if (before.indexOf(from(start).old_string) === start) return from(start)
  }
}
