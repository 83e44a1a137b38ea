import { limits } from '#core/protocol/limits'

/** About what Node holds for each waiting write, besides its text. */
const bytesPerWrite = 500

/**
 * Gives the check to make before each write to a view, which is told how much is still unsent. A view that
 * fails it has stopped reading: drop it, and it catches up when it connects again.
 */
export function watchBacklog(): (unsent: number, next: string) => 'fits' | 'stalled' {
  let [writes, largest] = [0, 0]
  return (unsent, next) => {
    if (unsent === 0) writes = largest = 0
    largest = Math.max(largest, next.length)
    // A large chat may be on its way twice: to be shown, and to be indexed.
    return unsent + ++writes * bytesPerWrite - 2 * largest > limits.backlogBytes ? 'stalled' : 'fits'
  }
}
