import { expect, test } from 'vitest'
import { joiningPieces, piecesOf } from './wire'

test('long frames arrive whole and in order, wherever a piece ends', () => {
  const frames = ['😀', 'a😀', '+', '.', 'a'].map((unit) => `{"${unit.repeat(199_996)}"}`)
  frames.splice(2, 0, '{"short":1}')
  const arrived: string[] = []
  const take = joiningPieces((frame) => arrived.push(frame))
  const pieces = frames.flatMap((frame) => [...piecesOf(frame)])
  for (const piece of pieces) take(new TextDecoder().decode(new TextEncoder().encode(piece)))
  expect(pieces.length).toBeGreaterThan(2 * frames.length)
  expect(arrived.map((frame, at) => frame === frames[at])).toEqual(frames.map(() => true))
})
