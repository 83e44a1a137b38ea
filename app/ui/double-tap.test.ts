import { expect, onTestFinished, test, vi } from 'vitest'
import { oncePerRunOfTaps } from './double-tap'

test('quick taps act once, and a tap after a pause acts again', () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  let acts = 0
  const tap = oncePerRunOfTaps(() => acts++)
  const actsAfter = (gap: number) => (vi.advanceTimersByTime(gap), tap(), acts)
  expect([0, 150, 200, 400].map(actsAfter)).toEqual([1, 1, 1, 2])
})
