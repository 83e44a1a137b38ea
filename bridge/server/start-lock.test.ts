import { mkdirSync, mkdtempSync, rmSync, utimesSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { openDataFolder } from '../base/data-folder'
import { whileNoBridgeStarts } from './start-lock'

test.each([-1, 1])('a lock that a killed bridge left, dated %i day from now, is taken over', async (days) => {
  const data = openDataFolder(mkdtempSync(join(tmpdir(), 'lock-')))
  onTestFinished(() => rmSync(data.path, { recursive: true }))
  const [lock, date] = [join(data.sockets, 'starting'), new Date(Date.now() + days * 86_400_000)]
  mkdirSync(lock)
  utimesSync(lock, date, date)
  expect(await whileNoBridgeStarts(data, async () => 'started')).toBe('started')
})
