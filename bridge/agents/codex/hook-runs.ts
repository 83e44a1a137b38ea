import { EventEmitter, once } from 'node:events'
import type { Notification } from './messages'

/** After this a call is judged anyway, which at worst holds a write once more. */
const announcedWithinMs = 5000

/** Codex ends the id of a hook's run with that of the call. */
export const isRunFor = (runId: string, callId: string) => runId.endsWith(`:${callId}`)

/**
 * Our hook is called over a socket, so it can overtake what Codex wrote to its output before: that a subagent has
 * started, or that the model has read a rule. Codex announces each run in that output, after all of those.
 */
export class HookRuns {
  readonly #running = new Set<string>()
  readonly #events = new EventEmitter().setMaxListeners(0)

  read({ method, params }: Notification): void {
    if (method === 'hook/completed') this.#running.delete(params.run.id)
    if (method !== 'hook/started') return
    this.#running.add(params.run.id)
    this.#events.emit('started')
  }

  /** Settles once everything that came before this call's hook has been read. */
  async announced(callId: string): Promise<void> {
    const signal = AbortSignal.timeout(announcedWithinMs)
    while (!signal.aborted && ![...this.#running].some((id) => isRunFor(id, callId)))
      await once(this.#events, 'started', { signal }).catch(() => {})
  }
}
