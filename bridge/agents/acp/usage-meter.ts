import type { Usage as Totals } from '@agentclientprotocol/sdk/unstable'
import type { Usage } from '#core/chat/reply/events'
import { noUsage } from '../no-usage'
import type { RequestCounts } from './profile'

/** Adds up each turn's tokens. */
export class UsageMeter {
  contextWindow: number | undefined
  #usage = noUsage()
  #totals = { input: 0, cacheRead: 0, output: 0 }

  request(promptSize: number, inSubagent: boolean): void {
    this.#usage[inSubagent ? 'subagentRequests' : 'requests']++
    if (!inSubagent) this.#usage.context = Math.max(this.#usage.context, promptSize)
  }

  count({ input, output, cacheRead, cacheWrite, cost }: RequestCounts): void {
    const usage = this.#usage
    usage.fresh += input + cacheWrite
    usage.cacheRead += cacheRead
    usage.output += output
    if (cost) usage.cost = (usage.cost ?? 0) + cost
  }

  /** Counts what a running total has grown by. Its input includes what came from the cache. */
  countUpTo({ inputTokens, cachedReadTokens, outputTokens }: Totals): void {
    const cacheRead = cachedReadTokens ?? 0
    const [before, now] = [this.#totals, { input: inputTokens - cacheRead, cacheRead, output: outputTokens }]
    const grown = (key: keyof typeof now) => Math.max(0, now[key] - before[key])
    this.count({
      input: grown('input'),
      cacheRead: grown('cacheRead'),
      output: grown('output'),
      cacheWrite: 0,
    })
    this.#totals = now
  }

  take(): Usage | undefined {
    const usage = { ...this.#usage, contextWindow: this.contextWindow }
    this.#usage = noUsage()
    return usage.fresh + usage.cacheRead + usage.output > 0 ? usage : undefined
  }
}
