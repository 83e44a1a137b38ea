import type { Usage } from '#core/chat/reply/events'
import { noUsage } from '../no-usage'
import type { Message, TokenCounts } from './messages'

/** Adds up one turn. A turn with steering may span several of the CLI's results. */
export class UsageMeter {
  readonly #seen = new Set<string>()
  readonly #usage: Usage = noUsage()

  #costSoFar = 0

  /** The CLI repeats a response's counts with each of its blocks. */
  countResponse(id: string, counts: TokenCounts, inSubagent: boolean): void {
    const size = counts.input_tokens + counts.cache_read_input_tokens + counts.cache_creation_input_tokens
    if (this.#seen.has(id) || size === 0) return
    this.#seen.add(id)
    const usage = this.#usage
    usage[inSubagent ? 'subagentRequests' : 'requests']++
    if (inSubagent) return
    usage.context = Math.max(usage.context, size)
    usage.firstPrompt ??= { size, written: counts.cache_creation_input_tokens }
  }

  countResult({ usage: counts, total_cost_usd }: Message<'result'>): void {
    const usage = this.#usage
    usage.cacheRead += counts?.cache_read_input_tokens ?? 0
    usage.fresh += (counts?.input_tokens ?? 0) + (counts?.cache_creation_input_tokens ?? 0)
    usage.output += counts?.output_tokens ?? 0
    this.#costSoFar = total_cost_usd || this.#costSoFar
  }

  /** The CLI's cost is a running total. `costBefore` is what it stood at before this turn. */
  total(loaded: Usage['loaded'], costBefore: number): Usage | undefined {
    const cost = this.#costSoFar ? Math.max(0, this.#costSoFar - costBefore) : undefined
    return this.#usage.requests > 0 ? { ...this.#usage, loaded, cost } : undefined
  }
}
