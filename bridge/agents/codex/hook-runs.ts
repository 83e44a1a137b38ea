import { Announcements } from '../other-channel'
import type { Notification } from './messages'

/** A hook run's id ends in `:` and the call's id. */
export const isRunFor = (runId: string, callId: string) => runId.endsWith(`:${callId}`)

/**
 * The hooks that are running. Codex sends `hook/started` after every message that a call's verdict depends on, such as
 * that a subagent has started, or that the model has read a rule.
 */
export class HookRuns {
  readonly #running = new Set<string>()
  readonly #announcements = new Announcements()

  read({ method, params }: Notification): void {
    if (method === 'hook/completed') this.#running.delete(params.run.id)
    if (method !== 'hook/started') return
    this.#running.add(params.run.id)
    this.#announcements.notify()
  }

  announced(callId: string): Promise<void> {
    return this.#announcements.until(() => [...this.#running].some((id) => isRunFor(id, callId)))
  }
}
