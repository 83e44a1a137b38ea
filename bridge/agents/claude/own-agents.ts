import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { ToolCall } from '#core/permissions/types'
import type { Message } from './messages'

/** A session's subagents. `SendMessage` also reaches the person's other sessions, which have permissions of their own. */
export class OwnAgents {
  /** The call that started each running subagent, by its task. */
  readonly running = new Map<string | undefined, string>()
  /** The name that a call gave its subagent. */
  readonly #names = new Map<string, unknown>()
  #transcript = ''

  read({ subtype, subagent_type, task_id, tool_use_id }: Message<'system'>): void {
    if (subtype === 'task_started' && subagent_type && tool_use_id) this.running.set(task_id, tool_use_id)
    if (subtype === 'task_notification') this.running.delete(task_id)
  }

  /** The call, marked if it is a message that stays among these agents. Only a hook gives `transcript`. */
  vouchFor(id: string, call: ToolCall, transcript = this.#transcript): ToolCall {
    const { tool, input } = call
    this.#transcript = transcript
    if (tool === 'Agent' && input.name) this.#names.set(id, input.name)
    const isOwn = tool === 'SendMessage' && typeof input.to === 'string' && this.#has(input.to)
    return isOwn ? { ...call, staysInChat: true } : call
  }

  #has(recipient: string): boolean {
    if (recipient === 'main' || this.running.has(recipient)) return true
    // Once a subagent has ended, its name may be another session's.
    if ([...this.running.values()].some((call) => this.#names.get(call) === recipient)) return true
    const folder = this.#transcript.replace(/\.jsonl$/, '')
    return /^[\w-]+$/.test(recipient) && existsSync(join(folder, 'subagents', `agent-${recipient}.jsonl`))
  }
}
