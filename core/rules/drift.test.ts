import { expect, test } from 'vitest'
import type { Check } from '../map/records'
import { track, type Tracked } from './drift'

const minute = 60_000

/** Each scan reads every file, and gives the drift as `path text`. Files hold one finding each. */
function scans(check: Check, first: Record<string, string>) {
  let tracked: Tracked[] = []
  let now = 0
  const dismissed = new Set<string>()
  function scan(files: Record<string, string>, after = minute) {
    const isFirst = now === 0
    const found = Object.entries(files).map(([path, text]) => {
      const held = check.kind === 'frozen' ? { text: '', found: text } : { text, found: check.pattern }
      return { ruleId: 'rule', check, path, line: 1, ...held }
    })
    tracked = track(tracked, {
      found,
      covers: () => true,
      isFromBefore: () => isFirst,
      isDismissed: ({ id }) => dismissed.has(id),
      now: (now += after),
    })
    const waiting = tracked.filter(({ drift, goneAt }) => drift && !goneAt && !dismissed.has(drift.id))
    return waiting.map(({ path, text, found: state }) => `${path} ${text || state}`)
  }
  scan(first)
  return {
    scan,
    dismiss: () => tracked.forEach(({ drift }) => drift && dismissed.add(drift.id)),
    size: () => tracked.length,
  }
}

const logs: Check = { kind: 'text', pattern: 'log' }

test('a line that is cut and pasted, in either order, is no drift', () => {
  const { scan } = scans(logs, { a: 'log(1)' })
  expect([scan({}), scan({ b: 'log(1)' })]).toEqual([[], []])
  expect([scan({ b: 'log(1)', c: 'log(1)' }), scan({ c: 'log(1)' })]).toEqual([['c log(1)'], []])
})

test('a violation that was put right is new when it comes back later', () => {
  const { scan } = scans(logs, { a: 'log(1)' })
  scan({})
  expect(scan({ a: 'log(1)' }, 60 * minute)).toEqual(['a log(1)'])
})

test('a dismissal holds through edits and a stay on another branch, and for that violation alone', () => {
  const { scan, dismiss } = scans(logs, {})
  scan({ a: 'log(1)' })
  dismiss()
  expect([scan({ a: 'log(2)' }), scan({}), scan({ a: 'log(2)' }, 600 * minute)]).toEqual([[], [], []])
  scan({})
  expect(scan({ b: 'log(2)' }, 600 * minute)).toEqual(['b log(2)'])
})

test('a line that has gone does not excuse another one in its file', () => {
  const { scan, dismiss } = scans(logs, { b: 'log(0)' })
  scan({ a: 'log("banner")', b: 'log(0)' })
  dismiss()
  scan({})
  expect(scan({ a: 'log(1)', b: 'log(2)' })).toEqual(['a log(1)', 'b log(2)'])
})

test('a frozen file drifts until it is as it was, however long that takes, and its saves do not pile up', () => {
  const { scan, size } = scans({ kind: 'frozen', pattern: '**' }, { a: 'v1', b: 'v1' })
  for (let save = 2; save < 50; save++) scan({ a: `v${save}`, b: 'v1' })
  expect(scan({ a: 'v50', c: 'v1' })).toEqual(['a v50', 'c v1', 'b deleted'])
  expect(size()).toBeLessThan(20)
  expect(scan({ a: 'v1', b: 'v1' }, 1e6 * minute)).toEqual([])
})
