import { expect, test } from 'vitest'
import { DoublePresses } from './double-press'

test('a held key answers one ask, however long it is held; after a pause it answers the next', () => {
  const presses = new DoublePresses()
  presses.refuse('send', 'first', 0)
  presses.refuse('send', undefined, 30)
  for (let at = 60; at < 2000; at += 30)
    expect(() => presses.refuse('send', 'next', at)).toThrow('new question')
  expect(() => presses.refuse('send', 'next', 2500)).not.toThrow()
  expect(() => presses.refuse('option 2', 'third', 2510)).not.toThrow()
})
