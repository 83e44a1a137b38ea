import { expect, test } from 'vitest'
import { timeOfStamp } from './time'

test.each([
  ['2027-01-02 09:00:00', 'Asia/Kolkata', '2027-01-02T03:30:00Z'],
  ['2027-01-02 09:00:00', 'UTC', '2027-01-02T09:00:00Z'],
  ['2027-03-14 01:30:00', 'America/New_York', '2027-03-14T06:30:00Z'],
  ['2027-03-14 03:30:00', 'America/New_York', '2027-03-14T07:30:00Z'],
])('%s in %s is %s', (stamp, zone, time) => expect(timeOfStamp(stamp, zone)).toBe(Date.parse(time)))
