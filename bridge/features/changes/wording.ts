import { fenced } from '#core/chat/fences'
import type { CommandResult } from '#core/protocol/chat-calls'
import { counted } from '#core/text/numbers'

const mostInMessage = 2

export const filesIn = (files: string[]) =>
  files.length === 1 ? `${files[0]}` : counted(files.length, 'file')

/** What was done, and why any files were left. */
export function reportOf(done: string, left: string[]): CommandResult {
  if (left.length === 0) return { message: done }
  if (left.length <= mostInMessage) return { message: `${done} Left unchanged: ${left.join(' ')}` }
  return {
    message: `${done} ${left.length.toLocaleString('en')} were left unchanged.`,
    markdown: `# Left unchanged\n\n${fenced(left.join('\n'))}`,
  }
}

export const backOn = (branch: string | undefined) => (branch ? ` You are on ${branch} again.` : '')
