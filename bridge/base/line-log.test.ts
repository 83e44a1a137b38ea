import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchTree } from '../../e2e/support/scratch-tree'
import { LineLog } from './line-log'

test('no entry is lost when two processes start a log at once, or one crashes within a line', () => {
  const folder = scratchTree({})
  const [log, rival] = [new LineLog(join(folder, 'log')), new LineLog(join(folder, 'rival'))]
  log.add({ id: 1 })
  rival.add({ id: 2 })
  appendFileSync(log.path, `${readFileSync(rival.path, 'utf8')}\n{"id":`)
  log.add({ id: 3 })
  expect(log.read()).toEqual([{ id: 1 }, { id: 2 }, { id: 3 }])
})
