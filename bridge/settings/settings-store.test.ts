import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { SettingsStore } from './settings-store'

function dataFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'settings-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return folder
}

test.each([
  [{ tools: ['Read'], path: ['.env'] }, 'Did you mean paths?'],
  [{ tools: ['Read'], commands: ['cat'] }, 'needs paths'],
  [{ tools: ['mcp__db__query'] }, 'in the deny list instead'],
  [{ tools: [], paths: ['.env'] }, 'needs a tool'],
])('the rule %j, which would deny nothing, is refused', (rule, problem) => {
  const settings = new SettingsStore(dataFolder())
  expect(() => settings.set('permissions.rules', [{ action: 'deny', ...rule }])).toThrow(problem)
})

test('a deny rule that format 1 took with `path` now denies; an allow rule is not widened', () => {
  const folder = dataFolder()
  const rules = ['deny', 'allow'].map((action) => ({ tools: ['Read'], action, path: '.env' }))
  const data = { app: { 'permissions.rules': rules }, neovim: {} }
  writeFileSync(join(folder, 'settings.json'), JSON.stringify({ format: 1, data }))
  expect(new SettingsStore(folder).get('permissions.rules')).toEqual([
    { tools: ['Read'], action: 'deny', paths: ['.env'] },
    rules[1],
  ])
})
