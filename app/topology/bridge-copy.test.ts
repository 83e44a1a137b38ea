import { createRoot } from 'solid-js'
import { expect, test, vi } from 'vitest'
import { createBridgeCopy } from './bridge-copy'

vi.mock('../services', () => ({
  useServices: () => ({
    database: { caches: { get: async () => undefined, put: async () => {} } },
    projects: { exchanged: () => true },
  }),
}))

test('a change during a read does not undo its cancel, and asking again reads on', async () => {
  let cancel!: (error: Error) => void
  const fetch = vi.fn(async () => 'read')
  fetch.mockImplementationOnce(() => new Promise((_, reject) => (cancel = reject)))
  const copy = createRoot(() => createBridgeCopy('code', fetch))
  await vi.waitUntil(() => cancel)

  copy.refresh()
  cancel(new Error('Cancelled.'))
  await new Promise(setImmediate)
  expect([copy.problem(), fetch.mock.calls.length]).toEqual(['Cancelled.', 1])

  copy.refresh()
  await expect.poll(copy.value).toBe('read')
  expect(copy.problem()).toBeUndefined()
})
