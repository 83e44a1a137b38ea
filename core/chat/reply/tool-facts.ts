import { diffLines } from 'diff'
import type { ToolOutcome, ToolRun } from './events'

/** What a call's line shows without being opened, beyond what the chat file holds. */
export interface ToolFacts {
  /** The agent's own words for a command or a subagent's task. */
  about?: string
  ms?: number
  exitCode?: number
  lines?: { added: number; removed: number }
  denial?: string
  images?: string[]
  /** How many calls its subagent has made. */
  steps?: number
}

const longestWords = 200
const maxEditLength = 1000

export function aboutOf({ name, input }: ToolRun): string | undefined {
  const words = input.description ?? (name === 'Agent' || name === 'Task' ? input.prompt : undefined)
  return typeof words === 'string' ? words.slice(0, longestWords) : undefined
}

export function factsOf(tool: ToolRun, outcome: ToolOutcome, ms: number): ToolFacts {
  const { denial, exitCode, images, isError, stop } = outcome
  const about = aboutOf(tool)
  if (denial) return { about, denial: denial.slice(0, longestWords) }
  const lines = isError || stop ? undefined : linesOf(tool, outcome.diff)
  return { about, exitCode, images, lines, ms: ms >= 1000 || tool.name === 'Bash' ? ms : undefined }
}

function linesOf({ name, input }: ToolRun, diff: string | undefined): ToolFacts['lines'] {
  if (diff) return { added: diff.split('\n+').length - 1, removed: diff.split('\n-').length - 1 }
  const { old_string: before, new_string: after, content } = input
  if (name === 'Write' && typeof content === 'string')
    return { added: content === '' ? 0 : content.replace(/\n$/, '').split('\n').length, removed: 0 }
  if (typeof before !== 'string' || typeof after !== 'string') return undefined
  const changes = diffLines(before, after, { maxEditLength, ignoreNewlineAtEof: true })
  const total = (side: 'added' | 'removed') =>
    changes?.reduce((sum, change) => sum + (change[side] ? change.count : 0), 0) ?? 0
  return changes && { added: total('added'), removed: total('removed') }
}
