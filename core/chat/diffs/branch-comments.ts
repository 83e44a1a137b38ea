import type { DiffLine } from './diff-lines'

/** A remark on a branch's diff that has not gone to the agent yet. */
export interface BranchComment {
  id: string
  file: string
  /** In the file as it is, or with `isOld` as it was. Absent, it is about the whole file. */
  line?: number
  isOld?: boolean
  text: string
  /** As the agent gets it, with the lines quoted. */
  message: string
  /** The agent that found it. Absent for the person's own. */
  by?: string
}

type Anchor = Pick<BranchComment, 'line' | 'isOld'>

export const isOnLine = ({ line, isOld }: Anchor, shown: DiffLine) =>
  line !== undefined && line === (isOld ? shown.kind === 'removed' && shown.old : shown.new)

export function anchorOf(lines: DiffLine[]): Anchor {
  const last = lines.findLast((line) => line.new ?? line.old)
  return last?.new === undefined ? { line: last?.old, isOld: true } : { line: last.new }
}

/** What a reviewing agent wrote as `path:line: finding`, in a list or not, about these files. */
export function findingsIn(reply: string, files: string[]): { file: string; line: number; text: string }[] {
  const known = new Set(files)
  return reply.split(/\r?\n/).flatMap((row) => {
    const found =
      /^\s*(?:(?:[-*]|\d+\.) +)?[*`]*(?:\.\/)?([^:]{1,500}):(\d+)(?:-\d+)?[*`]*:?[*`]* +(?:[-–—] )?(\S.*)/.exec(
        row,
      )
    const [, file = '', line, text = ''] = found ?? []
    return known.has(file) ? [{ file, line: Number(line), text }] : []
  })
}
