import { createRoot } from 'solid-js'
import { expect, test, vi } from 'vitest'
import { cancelled } from '#core/map/topology/cancelled'
import { createBridgeCopy } from './bridge-copy'

vi.mock('../services', () => ({
  useServices: () => ({
    database: { caches: { get: async () => undefined, put: async () => {} } },
    projects: { exchanged: () => true },
  }),
}))

/** A copy whose first read fails, after a change has asked for another. */
async function failedWith(message: string) {
  let fail!: (error: Error) => void
  const fetch = vi.fn(async () => 'read')
  fetch.mockImplementationOnce(() => new Promise((_, reject) => (fail = reject)))
  const copy = createRoot(() => createBridgeCopy('code', fetch))
  await vi.waitUntil(() => fail)
  copy.refresh()
  fail(new Error(message))
  await new Promise(setImmediate)
  return copy
}

test('a change during a read does not undo its cancel, and asking again reads on', async () => {
  const copy = await failedWith(cancelled)
  expect([copy.problem(), copy.value()]).toEqual([cancelled, undefined])
  copy.refresh()
  await expect.poll(copy.value).toBe('read')
  expect(copy.problem()).toBeUndefined()
})

test('a change during a read that fails otherwise is read by itself', async () => {
  const copy = await failedWith('The code graph was closed.')
  expect([copy.problem(), copy.value()]).toEqual([undefined, 'read'])
})
