import { setImmediate } from 'node:timers/promises'
import { pacedBy, type Pace } from '#core/text/in-steps'

/** Await its result between the steps of a long job, so that chats keep streaming and a cancel is heard. */
export function pacer(signal?: AbortSignal): Pace {
  return pacedBy(() => setImmediate().then(() => signal?.throwIfAborted()))
}
