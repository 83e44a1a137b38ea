import { expect, test } from 'vitest'
import { updateCommandFor } from './versions'

const claude = {
  name: 'Claude Code',
  oldestVersion: '2.0.0',
  installCommand: 'npm install -g @anthropic-ai/claude-code',
  updateCommand: 'claude update',
}

test.each([
  ['/home/ann/.local/share/claude/versions/2.1.0', 'claude update'],
  ['/home/ann/.claude/local/node_modules/.bin/claude', 'claude update'],
  ['/opt/homebrew/Caskroom/claude-code@latest/2.1.0/claude', 'brew upgrade claude-code@latest'],
  ['/opt/homebrew/lib/node_modules/x/claude', 'npm install -g @anthropic-ai/claude-code@latest'],
  ['/home/ann/.bun/install/global/node_modules/x/claude', 'bun add -g @anthropic-ai/claude-code@latest'],
  ['/home/ann/.local/share/pnpm/claude', 'pnpm add -g @anthropic-ai/claude-code@latest'],
])('%s is updated with %s', (executable, command) => {
  expect(updateCommandFor(claude, executable)).toBe(command)
})
