import { setImmediate } from 'node:timers/promises'
import type { Pace } from '#core/map/in-steps'

const sliceMs = 8

/** Await its result between the steps of a long job, so that chats keep streaming and a cancel is heard. */
export function pacer(signal?: AbortSignal): Pace {
  let since = performance.now()
  async function rest(): Promise<void> {
    await setImmediate()
    signal?.throwIfAborted()
    since = performance.now()
  }
  return () => (performance.now() - since > sliceMs ? rest() : undefined)
}
