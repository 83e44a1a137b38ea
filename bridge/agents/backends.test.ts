import { expect, test } from 'vitest'
import { sandboxFor } from '#core/permissions/sandbox'
import { actionOn, onFile, place as plain, policyOf } from '#core/permissions/test-project'
import { agentFiles } from './backends'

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
