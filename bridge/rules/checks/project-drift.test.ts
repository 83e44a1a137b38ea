import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { MapHeads } from '#core/map/map-heads'
import type { Check, MapNode } from '#core/map/records'
import { checksOf } from '#core/rules/checks'
import { rulesFor, standingRule } from '#core/rules/governing'
import { mapped } from '../../../e2e/support/rules'
import { scratchTree, writeTree } from '../../../e2e/support/scratch-tree'
import { listFiles } from '../../map/files/list-files'
import { Checker } from './checker'
import { withoutRestorations } from './drift-state'
import { ProjectDrift } from './project-drift'

async function following(check: Check, files: Record<string, string>, globs: string[] = []) {
  const [root, stateFile] = [scratchTree(files), join(scratchTree(), 'drift.json')]
  const [heads, checker] = [new MapHeads(), new Checker(listFiles)]
  const records = mapped('rule', 'A rule.', globs, { scopeLevel: 'project', checks: [check] })
  for (const record of records) heads.apply(record.id, record)
  const workingTree = async () => ({ root, files: await listFiles(root) })
  const drift = new ProjectDrift({ stateFile, checker, workingTree, heads: () => heads, changed() {} })
  const judge = async (path: string, before?: string, after?: string) =>
    withoutRestorations(
      (await checker.judge(root, checksOf(heads).rules, [{ path, before, after }])).violations,
      stateFile,
    )
  async function shown(): Promise<string[]> {
    await drift.update()
    return drift.report.drifted.map(({ path, drift: { turn } }) =>
      turn ? `${path} by ${turn.chatId}` : path,
    )
  }
  await shown()
  return {
    heads,
    judge,
    /** By the person, or by a command of a chat. */
    change: async (path: string, after: string | undefined, chatId?: string) => {
      if (after === undefined) rmSync(join(root, path))
      else writeTree(root, { [path]: after })
      const turn = chatId && { chatId, chatName: chatId, turn: '1' }
      if (turn)
        drift.causedBy((await judge(path, '', after)).map((each) => ({ ...each, turn, at: Date.now() })))
      else drift.filesChanged([path])
      return shown()
    },
    switchTo: (active: boolean) => {
      heads.apply('rule', { ...(records[0] as MapNode), active })
      return shown()
    },
  }
}

const prints: Check = { kind: 'text', pattern: 'print(' }
const frozen: Check = { kind: 'frozen', pattern: 'vendor/**' }

test('a Project rule that only leaves files out governs all the others', async () => {
  const { heads, change } = await following(prints, {}, ['!tests/**'])
  expect([await change('tests/a.py', 'print(1)'), await change('a.py', 'print(2)')]).toEqual([[], ['a.py']])
  expect([rulesFor(heads, ['a.py']).length, rulesFor(heads, ['tests/a.py']).length]).toEqual([1, 0])
  expect(standingRule(heads, 'rule')?.glob).toBe('**')
})

test('a rule that is switched off and on has its drift again, and what came meanwhile is not new', async () => {
  const { change, switchTo } = await following(frozen, { 'vendor/a': '1', 'vendor/b': '1' })
  expect([await change('vendor/a', '2'), await switchTo(false)]).toEqual([['vendor/a'], []])
  expect([await change('vendor/b', '2'), await switchTo(true)]).toEqual([[], ['vendor/a']])
  expect([await change('vendor/a', '1'), await change('vendor/b', '3')]).toEqual([[], ['vendor/b']])
})

test('a frozen file may be put back as it was, and each change to it names its turn', async () => {
  const { change, judge } = await following(frozen, { 'vendor/a': '1' })
  expect(await change('vendor/a', '2', 'first')).toEqual(['vendor/a by first'])
  expect(await change('vendor/a', '3', 'second')).toEqual(['vendor/a by second'])
  await change('vendor/new', '1')
  const writes = [
    ['vendor/a', '3', '1'],
    ['vendor/a', '3', '2'],
    ['vendor/a', '3'],
    ['vendor/new', '1'],
  ] as const
  const refusals = await Promise.all(
    writes.map(async ([path, before, after]) => (await judge(path, before, after)).length),
  )
  expect(refusals).toEqual([0, 1, 1, 0])
})

test('a line that was removed and brought back is put down to the turn that brought it back', async () => {
  const { change } = await following(prints, { 'a.py': '' })
  expect([await change('a.py', 'print(1)', 'first'), await change('a.py', '')]).toEqual([
    ['a.py by first'],
    [],
  ])
  expect(await change('a.py', 'print(1)', 'second')).toEqual(['a.py by second'])
})
