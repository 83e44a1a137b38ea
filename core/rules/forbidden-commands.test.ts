import { expect, test } from 'vitest'
import { forbiddenCommands } from './forbidden-commands'

test.each([
  ['git push --force', 'git push origin main --force', true],
  ['git push --force', 'cd web && env A=1 git -C . push -u --force origin', true],
  ['git commit --no-verify', 'git commit -m "Tidy" --no-verify', true],
  ['git commit --no-verify', 'git commit -m "Forbid --no-verify in hooks"', false],
  ['git push --force', 'git push origin --force-with-lease', false],
  ['git push --force', 'git push && npm install --force', false],
  ['node -e', 'node build.js -e', false],
])('`%s` refuses `%s`: %s', (pattern, command, isRefused) => {
  const found = forbiddenCommands(
    [{ check: { kind: 'command', pattern } }],
    [{ tool: 'Bash', input: { command } }],
  )
  expect(found.length > 0).toBe(isRefused)
})
