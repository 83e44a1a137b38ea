import { expect, test } from 'vitest'
import { circleThrough } from './dependencies'

const graph: Record<string, string[]> = { b: ['c', 'x'], c: ['d'], d: ['a'], x: ['y'], y: ['x'] }

test.each([
  [['b'], ['a', 'b', 'c', 'd', 'a']],
  [
    ['b', 'd'],
    ['a', 'd', 'a'],
  ],
  [['a'], ['a', 'a']],
  // A circle among others is not its own, and is not followed for ever.
  [['x'], undefined],
])('depending on %j closes %j', (first, circle) => {
  expect(circleThrough('a', first, (id) => graph[id] ?? [])).toEqual(circle)
})
