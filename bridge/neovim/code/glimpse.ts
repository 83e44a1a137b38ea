import type { Ask } from '#core/chat/asks/asks'
import { describeAsk } from '#core/chat/asks/describe-ask'

const [mostRows, rowLength] = [30, 80]
const diffHeader = /^(Index: .*\n)?(=+\n)?--- .*\n\+\+\+ .*\n/

/** An ask as lines to show below a range. Nothing if it is too long to be answered from there. */
export function glimpseOf(ask: Ask): string[] | undefined {
  if (ask.kind === 'question' && ask.questions.length > 1) return undefined
  const shown = ask.kind === 'approval' ? { ...ask, diff: ask.diff?.replace(diffHeader, '') } : ask
  const reason = ask.kind === 'approval' && ask.reason
  const lines = [describeAsk(shown), reason].filter(Boolean).join('\n').split('\n')
  const rows = lines.reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / rowLength)), 0)
  return rows > mostRows ? undefined : lines
}
