import fc from 'fast-check'
import { expect, test } from 'vitest'
import { settle } from './conflicts'
import { mergeRecord } from './merge'
import { newNode } from './new-records'

const base = newNode({ name: 'Auth', content: 'one\ntwo\nthree\nfour\nfive', updatedAt: 1 })
const merged = (mine: object, theirs: object): any =>
  mergeRecord(base, { ...base, ...mine }, { ...base, ...theirs })

test('changes to different fields, or different lines, are all kept with no conflict', () => {
  expect(
    merged(
      { name: 'Login', content: 'ONE\ntwo\nthree\nfour\nfive' },
      { active: false, content: 'one\ntwo\nthree\nfour\nFIVE' },
    ),
  ).toEqual({
    ...base,
    name: 'Login',
    active: false,
    content: 'ONE\ntwo\nthree\nfour\nFIVE',
  })
})

test('a true conflict keeps both versions, each with the lines that did merge', () => {
  const result = merged(
    { content: 'mine\ntwo\nTHREE\nfour\nfive' },
    { content: 'theirs\ntwo\nthree\nfour\nFIVE' },
  )
  expect(result.content).toBe('mine\ntwo\nTHREE\nfour\nFIVE')
  expect(result.conflicts).toMatchObject([{ field: 'content', value: 'theirs\ntwo\nTHREE\nfour\nFIVE' }])
  expect(settle(result, result.conflicts[0], 'other')).toEqual({
    ...base,
    content: 'theirs\ntwo\nTHREE\nfour\nFIVE',
  })
  expect(settle(result, result.conflicts[0], 'current')).toEqual({ ...base, content: result.content })
})

test('the same change twice, and two orders, are no conflict', () => {
  expect(merged({ name: 'Same', order: 1 }, { name: 'Same', order: 2 })).toEqual({
    ...base,
    name: 'Same',
    order: 1,
  })
})

test('an edit outlives a deletion, whichever comes first, and a plain deletion deletes', () => {
  const edited = { ...base, content: 'new' }
  expect(mergeRecord(base, edited, undefined)).toEqual(edited)
  expect(mergeRecord(base, undefined, edited)).toEqual(edited)
  expect(mergeRecord(base, undefined, { ...base, updatedAt: 9 })).toBeUndefined()
})

test('with no common ancestor the later version stands and the other is kept', () => {
  const later = { ...base, name: 'Later', updatedAt: 2 }
  expect(mergeRecord(undefined, base, later)).toEqual({
    ...later,
    conflicts: [{ field: 'name', value: 'Auth' }],
  })
})

test("a ticket's lists merge item by item", () => {
  const item = (text: string, done = false) => ({ text, done })
  const ticket: any = {
    kind: 'ticket',
    id: 't',
    updatedAt: 1,
    criteria: [item('a'), item('b')],
    nodeIds: ['x', 'y'],
  }
  const mine = { ...ticket, criteria: [item('a', true), item('b')], nodeIds: ['y'] }
  const theirs = { ...ticket, criteria: [item('a'), item('b', true), item('c')], nodeIds: ['x', 'y', 'z'] }
  expect(mergeRecord(ticket, mine, theirs)).toEqual({
    ...ticket,
    criteria: [item('a', true), item('b', true), item('c')],
    nodeIds: ['y', 'z'],
  })
})

test.each([
  ['mine\nNew\ntwo\n\nMore', 'other', 'theirs\nNew\ntwo\n\nMore'],
  ['New\nmine\ntwo', 'both', 'New\nmine\ntheirs\ntwo'],
  ['New\n\nmine!\ntwo', 'other', 'New\n\ntheirs\ntwo'],
  ['two', 'other', 'theirs\ntwo'],
] as const)('settling changes only the disputed part of %j', (content, choice, expected) => {
  const result = merged({ content: 'mine\ntwo' }, { content: 'theirs\ntwo' })
  expect(settle({ ...result, content }, result.conflicts[0], choice).content).toBe(expected)
})

test('no line that was added after a conflict is lost in settling it', () => {
  const result = merged({ content: 'mine\ntwo\nthree\nfour\nMINE' }, { content: 'two\nthree\nfour\nx\ny' })
  const isAdded = (line: string) => line.startsWith('added')
  fc.assert(
    fc.property(fc.array(fc.nat(12)), (places) => {
      const lines: string[] = result.content.split('\n')
      places.forEach((place, at) => lines.splice(place, 0, `added ${at}`))
      const edited = { ...result, content: lines.join('\n') }
      const settled: string[] = settle(edited, result.conflicts[0], 'other').content.split('\n')
      expect(settled.filter(isAdded)).toEqual(lines.filter(isAdded))
      expect(settled.filter((line) => !isAdded(line))).toEqual(['two', 'three', 'four', 'x', 'y'])
    }),
    { seed: 21 },
  )
})

/** A star ticks a criterion. */
const withCriteria = (list: string): any => ({
  kind: 'ticket',
  id: 't',
  updatedAt: 1,
  criteria: list.split(', ').map((text) => ({ text: text.replace('*', ''), done: text.includes('*') })),
})

test.each([
  ['reworded and ticked', 'Within 100 ms, Tested', 'Fast*, Tested', 'Within 100 ms*, Tested'],
  ['reworded, moved and ticked', 'Tested, Fast!', 'Fast*, Tested', 'Tested, Fast!*'],
  ['reworded and removed', 'Quick, Tested', 'Tested', 'Quick, Tested'],
  ['ticked, and another added', 'Fast*, Tested', 'Safe, Fast, Tested', 'Safe, Fast*, Tested'],
  ['ticked, and removed for another', 'Fast*, Tested', 'Tested, Safe', 'Fast*, Tested, Safe'],
])('a criterion that was %s at once stays one criterion', (_, mine, theirs, expected) => {
  const [start, a, b] = ['Fast, Tested', mine, theirs].map(withCriteria)
  expect(mergeRecord(start, a, b)).toEqual(withCriteria(expected))
  expect(mergeRecord(start, b, a)).toEqual(withCriteria(expected))
})

test('a check that was edited in two places is one check, and a conflict', () => {
  const checks = (...patterns: string[]) => patterns.map((pattern) => ({ kind: 'text' as const, pattern }))
  const rule = (...patterns: string[]) => ({ ...base, checks: checks(...patterns) })
  const result: any = mergeRecord(rule('eval', 'any'), rule('eval(', 'any'), rule('new Function', 'any'))
  expect(result.checks).toEqual(checks('eval(', 'any'))
  const later = { ...result, checks: checks('eval(', 'any', 'var') }
  expect(settle(later, result.conflicts[0], 'other')).toEqual(rule('new Function', 'any', 'var'))
  expect(settle(later, result.conflicts[0], 'both')).toEqual(rule('eval(', 'new Function', 'any', 'var'))
})
