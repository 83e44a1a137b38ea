import { toolKey } from '#core/permissions/tools'
import type { ToolUse } from '../../agents/backend'
import type { Chat } from '../../chats/chat'
import type { OrchestrationNeeds } from './needs'

/** How much runs at once, in all projects, and whether there is room for more. */
export class Workload {
  /** Calls that may start a subagent. Several are judged together, before the CLI has started any. */
  readonly #promised = new Map<string, Chat>()

  constructor(private readonly needs: OrchestrationNeeds) {}

  /**
   * Why a delivery must wait. For an urgent one, chats that wait for an approval are not counted: it may be the one
   * that gets them their answer.
   */
  whyFull(isUrgent: boolean): string | undefined {
    const setting = 'agent.orchestration.max_concurrent'
    const most = this.needs.settings.get(setting)
    if (most === 0) return undefined
    const responding = this.needs.chats.opened.filter(({ turn, asks }) => turn && !(isUrgent && asks.all[0]))
    const running =
      new Set([...responding.map(({ id }) => id), ...this.needs.deliveries.starting]).size + this.#subagents()
    return running < most
      ? undefined
      : `${running} chats and subagents are working, and ${setting} is ${most}.`
  }

  refusalOf(chat: Chat, { id, calls }: ToolUse): string | undefined {
    const setting = 'agent.orchestration.max_concurrent_subagents'
    const most = this.needs.settings.get(setting)
    if (!calls.some(({ tool }) => toolKey(tool) === 'agent')) return undefined
    if (most > 0 && this.#subagents() >= most)
      return `No more subagents can run now: ${setting} is ${most}. Wait for one to finish, or do the work yourself.`
    this.#promised.set(id, chat)
    return undefined
  }

  callEnded(id: string): void {
    this.#promised.delete(id)
  }

  turnEnded(chat: Chat): void {
    for (const [id, caller] of this.#promised) if (caller === chat) this.#promised.delete(id)
  }

  #subagents(): number {
    const started = this.needs.sessions.all.flatMap(({ session }) => session.subagents)
    return new Set([...started, ...this.#promised.keys()]).size
  }
}
