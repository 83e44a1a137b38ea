import { expect, test } from 'vitest'
import { sandboxFor } from './sandbox'
import { place, policyOf } from './test-project'

test.each([
  '.claude/.credentials.json',
  '.codex/auth.json',
  '.local/share/opencode/auth.json',
  '.copilot/config.json',
])("a sandboxed command cannot read an agent's login in ~/%s", (name) => {
  const found = { secrets: [], protectedPaths: [], everything: () => [], exists: () => true }
  expect(sandboxFor(policyOf({}), place, found).unreadable).toContain(`${place.home}/${name}`)
})
