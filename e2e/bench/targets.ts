import { percentile, type Row, type Target } from './row'

const median = (samples: number[]) => percentile(samples, 0.5)
export const ratioOf = ({ ours, theirs, higherIsBetter }: Row) =>
  higherIsBetter ? median(ours) / median(theirs) : median(theirs) / median(ours)

export const faster = (times: number): Target => ({
  text: `${times}x`,
  isMet: (row) => ratioOf(row) >= times,
})

export const slowerBy = (times: number): Target => ({
  text: `at most ${times}x the time`,
  isMet: (row) => ratioOf(row) * times >= 1,
})

export const under = (limit: number, unit = 'ms'): Target => ({
  text: `under ${limit.toLocaleString('en')} ${unit}`,
  isMet: ({ ours }) => median(ours) < limit,
})

export const p95Under = (ms: number): Target => ({
  text: `p95 under ${ms} ms`,
  isMet: ({ ours }) => percentile(ours, 0.95) < ms,
})

export const within = (ms: number, calls = 1): Target => ({
  text: `at most ${ms} ms more${calls > 1 ? ' a call' : ''}`,
  isMet: ({ ours, theirs }) => median(ours) - median(theirs) <= ms * calls,
})

/** A condition that the row's samples do not show. Its note does. */
export const and = (target: Target, text: string, holds: boolean): Target => ({
  text: `${target.text}; ${text}`,
  isMet: (row) => holds && target.isMet(row),
})

/** Against an empty chat, whose median may be a frame's luck lower. */
export const promptAndFlat: Target = {
  text: 'p95 under 30 ms; within 5 ms of an empty chat',
  isMet: (row) => p95Under(30).isMet(row) && within(5).isMet(row),
}
