import { limits } from '#core/protocol/limits'

/** About what Node holds for each waiting write, besides its text. */
const bytesPerWrite = 500

/**
 * Returns a check to run before each write to a view, given the bytes that are still unsent. `stalled` means that the
 * view has stopped reading: drop it, and it catches up when it connects again.
 */
export function watchBacklog(): (unsent: number, next: string) => 'fits' | 'stalled' {
  let [writes, largest] = [0, 0]
  return (unsent, next) => {
    if (unsent === 0) writes = largest = 0
    largest = Math.max(largest, next.length)
    // The largest message is not counted, twice over: a large chat is sent once to be shown and once to be indexed.
    return unsent + ++writes * bytesPerWrite - 2 * largest > limits.backlogBytes ? 'stalled' : 'fits'
  }
}
