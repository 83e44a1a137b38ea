import { expect, test } from 'vitest'
import { initialOf } from '#core/protocol/settings'
import { nestedOptions, readOptions } from './options'

test('every default, given back to setup(), is accepted', () => {
  const defaults = JSON.parse(JSON.stringify(nestedOptions(initialOf)))
  const { options, problems } = readOptions(defaults)
  expect(problems).toEqual([])
  expect(options['agent.token_usage.auto_compact.at']).toBe(200_000)
})

test("vibing.nvim's tables are read as Lua sends them", () => {
  const given = {
    chat: [],
    agent: { env: [] },
    permissions: { deny: [], rules: [{ tools: ['Bash'], action: 'deny', patterns: ['^yarn'] }] },
    ui: { tool_markers: { Bash: { default: '$' } }, gradient: { enabled: false } },
    language: { default: 'ja' },
  }
  expect(readOptions(given)).toEqual({
    problems: [],
    options: {
      'agent.env': {},
      'permissions.deny': [],
      'permissions.rules': given.permissions.rules,
      'ui.tool_markers': { Task: '▶', default: '⏺', Bash: '$' },
      'ui.gradient.enabled': false,
      language: { default: 'ja' },
    },
  })
})

test.each([
  [{ permisions: { deny: ['Bash'] } }, 'There is no option permisions. Did you mean permissions?'],
  [{ chat: { window: { postion: 'left' } } }, 'Did you mean chat.window.position?'],
  [{ chat: { window: { width: '40' } } }, 'chat.window.width must be a number'],
  [{ chat: { window: 'right' } }, 'chat.window must be a table'],
  [{ ui: { wrap: null } }, 'ui.wrap must be one of: on, off, nvim'],
  [{ adapter: 'grok' }, 'there is no "grok"'],
  [
    { mcp: { rpc_port: 9876 } },
    'mcp.rpc_port has no meaning here: Neovim is reached through a private socket',
  ],
  [{ constructor: 1 }, 'There is no option constructor.'],
  ['claude', 'The argument of setup() must be a table'],
])('%j is named and left out', (given, problem) => {
  expect(readOptions(given)).toEqual({ options: {}, problems: [expect.stringContaining(problem)] })
})

test('a list entry that names no known tool is named, and kept', () => {
  const deny = ['Bsh(rm:*)', 'bash', 'mcp__db__*']
  expect(readOptions({ permissions: { deny } })).toEqual({
    options: { 'permissions.deny': deny },
    problems: [expect.stringContaining('"Bsh(rm:*)" names no tool')],
  })
})

test('one bad entry does not switch off the rest of a deny list or of the rules', () => {
  const rule = { tools: ['Bash'], action: 'deny', commands: ['curl'] }
  const { options, problems } = readOptions({
    permissions: { deny: ['Bash', 7], ask: 'Edit', rules: [{ tools: 3 }, rule] },
  })
  expect(options).toEqual({
    'permissions.deny': ['Bash'],
    'permissions.ask': ['Edit'],
    'permissions.rules': [rule],
  })
  expect(problems).toHaveLength(3)
})
