import { once } from 'node:events'
import { fenced } from '#core/chat/fences'
import { lastLines } from '#core/chat/orchestration/delivery'
import type { Chat } from '../../../chats/chat'
import type { KnownUse } from '../../../chats/hooks'
import type { Turn } from '../../../chats/turn'
import type { Jobs } from './jobs'

/** Claude gives up on a hook after ten minutes. */
const longestWaitMs = 9 * 60_000
const told = new WeakSet<Turn>()

/**
 * Holds a command until the set-up has ended, and any other tool until its files are copied. If it failed, the agent
 * is told once a turn.
 */
export async function waitForSetUp(jobs: Jobs, chat: Chat, { runs }: KnownUse) {
  const { worktree, turn } = chat
  if (worktree === undefined) return undefined
  const { setup, filesBrought } = jobs.of(worktree) ?? {}
  if (setup?.state === 'running') {
    // Node may collect a timeout that only `any` holds, and then it never fires.
    const late = AbortSignal.timeout(longestWaitMs)
    const over = AbortSignal.any(turn ? [late, turn.stopped] : [late])
    if (!over.aborted)
      await Promise.race([runs ? setup.ended : filesBrought?.catch(() => {}), once(over, 'abort')])
    if (late.aborted || over.aborted)
      return { refusal: "This worktree's set-up is still running. Try again, or end your turn." }
  }
  const shown = runs ? jobs.shown(worktree).setup : undefined
  if (!turn || told.has(turn) || !shown || shown.state === 'done') return undefined
  told.add(turn)
  const output = shown.output && ` Its last output:\n${fenced(lastLines(shown.output))}`
  return { context: `This worktree's set-up is not finished, so dependencies may be missing.${output}` }
}
