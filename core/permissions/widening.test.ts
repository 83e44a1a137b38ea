import { expect, test } from 'vitest'
import { defaultPermissions } from './defaults'
import { policyOf, type Setup } from './test-project'
import { widenings, within } from './widening'

const chat = (setup: Setup) => policyOf(setup).chat

test.each<[Setup, Setup, string[]]>([
  [{ ...defaultPermissions, deny: ['Bash'] }, defaultPermissions, []],
  [{ allow: ['Bash'] }, { allow: ['Bash(git:*)'] }, ['allows Bash']],
  [{ allow: ['Bash(git status)', 'bash(git:*)', 'Skill'] }, { allow: ['Bash(git:*)'] }, []],
  [{ allow: ['Bash(git status; id)'] }, { allow: ['Bash(git:*)'] }, ['allows Bash(git status; id)']],
  [{ allow: ['Bash(timeout 5 rm)'] }, { allow: ['Bash(timeout:*)'] }, ['allows Bash(timeout 5 rm)']],
  [
    { allow: ['Edit(src/**)', 'Write', 'mcp__db__query'] },
    { mode: 'acceptEdits', allow: ['Edit', 'mcp__db__*'] },
    [],
  ],
  [{ mode: 'dontAsk', allow: ['Edit'] }, { mode: 'default', allow: ['Edit'] }, ['allows Edit']],
  [{ allow: ['Edit(../**)', 'Read(~/**)'] }, defaultPermissions, ['allows Edit(../**)', 'allows Read(~/**)']],
  [{ allow: ['Read(**/.env*)', 'Read(src/**)'] }, defaultPermissions, ['allows Read(**/.env*)']],
  [{ allow: ['Edit(.vibing/worktrees)'] }, defaultPermissions, ['allows Edit(.vibing/worktrees)']],
  [{ mode: 'auto' }, { mode: 'acceptEdits' }, ['switches to auto mode']],
  [{ mode: 'plan' }, { mode: 'default' }, []],
  [{ ask: ['Bash'] }, { deny: ['Bash'] }, ['no longer denies Bash']],
  [{ deny: ['Bash'] }, { ask: ['Bash'], deny: ['Bash(rm:*)'] }, []],
  [{}, { ask: ['Edit'] }, ['no longer asks about Edit']],
])('%j against %j', (next, confirmed, expected) => {
  expect(widenings(chat(next), chat(confirmed))).toEqual(expected)
})

test('within takes back what is wider and keeps what is narrower', () => {
  const next = chat({ mode: 'bypassPermissions', allow: ['Edit(src/**)', 'Bash'], deny: ['WebFetch'] })
  const limit = chat({
    mode: 'acceptEdits',
    allow: ['Edit', 'WebSearch'],
    ask: ['Agent'],
    deny: ['Read(.env)'],
  })
  expect(within(next, limit)).toEqual({
    mode: 'acceptEdits',
    allow: ['Edit(src/**)'],
    ask: ['Agent'],
    deny: ['WebFetch', 'Read(.env)'],
  })
})
