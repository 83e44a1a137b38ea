import { setImmediate } from 'node:timers/promises'
import { pacedBy, type Pace } from '#core/text/in-steps'

/**
 * Await its result between the steps of a long job. It yields to the event loop, so that chats keep streaming, and
 * throws once `signal` is aborted.
 */
export function pacer(signal?: AbortSignal): Pace {
  return pacedBy(() => setImmediate().then(() => signal?.throwIfAborted()))
}
