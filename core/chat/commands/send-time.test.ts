import fc from 'fast-check'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { parseSendTime } from './send-time'
import { stampOf } from '../time'

const seeded = { seed: 7, numRuns: 300 }
const minute = 60_000
const two = (value: number) => String(value).padStart(2, '0')
const wall = (time: number) => stampOf(new Date(time))
const utc = (typed: string, now: string) =>
  new Date(parseSendTime(typed, Date.parse(now))).toISOString().slice(0, 16)

afterEach(() => vi.unstubAllEnvs())

test.each([
  ['90s', '2027-06-01T12:01'],
  ['30m', '2027-06-01T12:30'],
  ['2h', '2027-06-01T14:00'],
  [' 1H 30M ', '2027-06-01T13:30'],
  ['1d', '2027-06-02T12:00'],
  ['18:30', '2027-06-01T18:30'],
  ['１８：３０', '2027-06-01T18:30'],
  ['7:05', '2027-06-02T07:05'],
  ['12:00', '2027-06-02T12:00'],
  ['2027-08-14T07:05', '2027-08-14T07:05'],
  ['2026-08-14 07:05', '2026-08-14T07:05'],
])('%s', (typed, expected) => {
  vi.stubEnv('TZ', 'UTC')
  expect(utc(typed, '2027-06-01T12:00Z')).toBe(expected)
})

test.each([
  '',
  '0m',
  '0h0s',
  '30',
  '-5m',
  '1.5h',
  '30m1h',
  '24:00',
  '12:60',
  '2027-02-29 10:00',
  '2027-13-01 10:00',
  '2027-08-14',
  '2027-08-14T25:05Z',
])('"%s" is refused', (typed) =>
  expect(() => parseSendTime(typed, Date.parse('2027-01-01'))).toThrow('is not a time'),
)

test('a time more than a year away is refused', () => {
  for (const typed of ['9'.repeat(400) + 's', '2072-08-14 07:05'])
    expect(() => parseSendTime(typed, Date.parse('2027-01-01'))).toThrow('more than a year')
})

test('daylight saving', () => {
  vi.stubEnv('TZ', 'America/New_York')
  // The clocks skip from 2:00 to 3:00.
  expect(utc('9:00', '2027-03-13T15:00Z')).toBe('2027-03-14T13:00')
  expect(utc('2:30', '2027-03-14T06:00Z')).toBe('2027-03-14T07:30')
  // The hour from 1:00 comes twice: at 5:00 and 6:00 UTC.
  expect(utc('1:30', '2027-11-07T05:15Z')).toBe('2027-11-07T05:30')
  expect(utc('1:30', '2027-11-07T06:15Z')).toBe('2027-11-07T06:30')
  expect(utc('2027-11-07 01:30', '2027-11-07T06:15Z')).toBe('2027-11-07T06:30')
  expect(utc('1:30', '2027-11-07T06:45Z')).toBe('2027-11-08T06:30')
})

describe.each([
  ['America/New_York', '2027-03-14T07:00Z', '2027-11-07T06:00Z'],
  ['Australia/Lord_Howe', '2027-04-03T15:00Z', '2027-10-02T15:30Z'],
  ['America/Santiago', '2027-04-04T03:00Z', '2027-09-05T04:00Z'],
  ['Asia/Kathmandu', '2027-12-31T18:15Z', '2028-02-28T18:15Z'],
])('around the changes of day and clock in %s', (zone, ...changes) => {
  const nows = fc
    .tuple(
      fc.constantFrom(...changes),
      fc.oneof(fc.integer({ min: -90, max: 90 }), fc.integer({ min: -2000, max: 2000 })),
    )
    .map(([change, minutes]) => Date.parse(change) + minutes * minute)

  test('an offset is time that passes', () => {
    vi.stubEnv('TZ', zone)
    const property = fc.property(
      nows,
      fc.nat(48),
      fc.nat(200),
      fc.integer({ min: 1, max: 999 }),
      (now, h, m, s) => {
        expect(parseSendTime(`${h}h${m}m${s}s`, now) - now).toBe(((h * 60 + m) * 60 + s) * 1000)
      },
    )
    fc.assert(property, seeded)
  })

  test('a clock time is the first minute at which the clock reaches it', () => {
    vi.stubEnv('TZ', zone)
    const hours = fc.oneof(fc.nat(23), fc.constantFrom(23, 0, 1, 2))
    const property = fc.property(nows, hours, fc.nat(59), (now, h, m) => {
      const clock = `${two(h)}:${two(m)}:00`
      const [today = '', time = ''] = wall(now).split(' ')
      const tomorrow = new Date(Date.parse(today) + 1440 * minute).toISOString().slice(0, 10)
      const wanted = `${clock > time ? today : tomorrow} ${clock}`
      let reached = now + minute
      while (wall(reached) < wanted) reached += minute
      const at = parseSendTime(`${h}:${two(m)}`, now)
      if (wall(reached) === wanted) expect(at).toBe(reached)
      // A skipped time comes within the hour after the skip.
      else expect(at - reached).toSatisfy((late: number) => late >= 0 && late < 60 * minute)
    })
    fc.assert(property, { ...seeded, numRuns: 150 })
  })

  test('a date and time reads back as it was written', () => {
    vi.stubEnv('TZ', zone)
    const property = fc.property(nows, (time) => {
      expect(wall(parseSendTime(wall(time), time - 9000 * minute))).toBe(wall(time))
    })
    fc.assert(property, seeded)
  })
})
