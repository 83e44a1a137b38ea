import type { Usage } from '#core/chat/reply/events'
import { noUsage } from '../no-usage'
import type { Params } from './messages'

/** Adds up one turn at a time. Codex states no cost. */
export class UsageMeter {
  readonly #totals = new Map<string, number>()
  #usage: Usage | undefined

  /** Codex repeats a response's counts, also on resuming; only a running turn's new total is a new response. */
  count(
    { threadId, tokenUsage }: Params<'thread/tokenUsage/updated'>,
    thread: { isMain: boolean; isRunning: boolean },
  ) {
    const { total, last, modelContextWindow } = tokenUsage
    const isNew = this.#totals.get(threadId) !== total.totalTokens && last.inputTokens > 0
    this.#totals.set(threadId, total.totalTokens)
    if (!isNew || !thread.isRunning) return

    const usage = (this.#usage ??= noUsage())
    usage[thread.isMain ? 'requests' : 'subagentRequests']++
    usage.cacheRead += last.cachedInputTokens
    usage.fresh += last.inputTokens - last.cachedInputTokens
    usage.output += last.outputTokens
    if (!thread.isMain) return
    usage.context = Math.max(usage.context, last.inputTokens)
    usage.contextWindow = modelContextWindow ?? undefined
    usage.firstPrompt ??= { size: last.inputTokens, written: last.cacheWriteInputTokens }
  }

  take(): Usage | undefined {
    const usage = this.#usage
    this.#usage = undefined
    return usage?.requests ? usage : undefined
  }
}
