import type { Approval } from '#core/chat/asks/asks'
import type { ToolCall } from '#core/permissions/types'
import type { ToolUse } from '../../agents/backend'
import { diffOf } from '../../agents/file-text'
import { proposedWrite } from '../../agents/proposed-write'

/** The labels are vibing.nvim's. */
const labels: Record<string, string> = {
  command: 'Command',
  file_path: 'File',
  pattern: 'Pattern',
  url: 'URL',
}
/** Left out of an approval: the agent's description of a command could say something else than the command does. */
const unshown = new Set(['description', 'timeout'])

/** Everything that allowing a use would allow, with nothing cut. */
export function describeApproval(use: ToolUse, reason: string, cwd: string): Approval {
  const [first] = use.calls
  const diff = use.diff ?? (first && diffOfCall(first, cwd))
  const details = use.calls.flatMap(({ tool, input }) =>
    Object.entries(input)
      .filter(([, value]) => value !== undefined)
      .filter(([key]) => (diff ? key in labels : !(tool === 'Bash' && unshown.has(key))))
      .map(([key, value]) => ({
        label: labels[key] ?? `Input ${key.replace(/\W/g, '_')}`,
        value: typeof value === 'string' ? value : JSON.stringify(value),
      })),
  )
  const notes = [reason, use.subagentId && 'A subagent asks.', use.caveat]
  return { kind: 'approval', tool: first?.tool ?? '', details, diff, reason: notes.filter(Boolean).join(' ') }
}

function diffOfCall(call: ToolCall, cwd: string): string | undefined {
  const write = proposedWrite(call, cwd)
  return (write && diffOf(write.before, write.after)) || undefined
}

/** The call that an approval in a chat file was about. */
export function callShownAs(tool: string, details: Record<string, string>): ToolCall {
  const known = Object.entries(labels).filter(([, label]) => label in details)
  return { tool, input: Object.fromEntries(known.map(([key, label]) => [key, details[label]])) }
}
