import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sandboxFor } from '#core/permissions/sandbox'
import { actionOn, onFile, place as plain, policyOf } from '#core/permissions/test-project'
import { initialOf } from '#core/protocol/settings'
import { scratchTree } from '../../e2e/support/scratch-tree'
import type { SettingsReader } from './backend'
import { agentFiles, defaultBackend, executableToRun } from './backends'

const place = { ...plain, agentFiles }

test.each([
  '.claude.json',
  '.codex/config.toml',
  'opencode.json',
  'packages/a/OpenCode.jsonc',
  '.opencode/plugins/a.js',
  '.config/opencode/opencode.json',
  '.copilot/settings.json',
  '.github/hooks/a.json',
  '.github/copilot/settings.json',
  '.github/lsp.json',
])("a write to an agent's %s asks, though all writes are allowed", (path) => {
  expect(actionOn(onFile('Write', path), { mode: 'acceptEdits', allow: ['*', 'Edit(/**)'] }, place)).toBe(
    'ask',
  )
})

test.each([
  '.claude/.credentials.json',
  '.codex/auth.json',
  '.local/share/opencode/auth.json',
  '.copilot/config.json',
])("a sandboxed command cannot read an agent's login in ~/%s", (name) => {
  const found = { secrets: [], protectedPaths: [], everything: () => [], exists: () => true }
  expect(sandboxFor(policyOf({}), place, found).unreadable).toContain(`${place.home}/${name}`)
})

test('an agent that is installed is offered in place of a missing one, and not run', () => {
  const PATH = scratchTree()
  const settings: SettingsReader = { get: initialOf }
  const find = () => executableToRun(defaultBackend(settings), settings, { PATH })
  expect(find).toThrow(/^Claude Code was not found on PATH.*Settings\.$/)
  writeFileSync(join(PATH, 'opencode'), '', { mode: 0o755 })
  expect(find).toThrow('or the adapter setting: opencode is installed.')
})
