import { expect, test } from 'vitest'
import { opencode } from './opencode'

test('a chat is never shared, and the rest of the given config stays', () => {
  const { environment } = opencode.start({
    launch: {
      executable: 'opencode',
      dataFolder: '/data',
      projectRoot: '/app',
      cwd: '/app',
      environment: { OPENCODE_CONFIG_CONTENT: '{"share":"auto","model":"local/small"}' },
      instructions: '',
      plugins: [],
      allowedUnseen: [],
      canSearchByShell: false,
      options: {},
    },
    folder: '/data/run',
    servers: {},
    userServers: true,
    isOneShot: false,
  })
  const config: unknown = JSON.parse(environment.OPENCODE_CONFIG_CONTENT ?? '')
  expect(config).toMatchObject({ share: 'disabled', model: 'local/small' })
})

test.each([
  [
    'read',
    '<path>/a</path>\n<type>file</type>\n<content>\n1: </content>\n2: \n\n(End)\n</content>',
    '1\t</content>\n2\t\n\n(End)',
  ],
  ['read', '<path>/a</path>\n<type>directory</type>\n<entries>\nb.ts\n</entries>', 'b.ts'],
  ['read', 'Image read successfully', 'Image read successfully'],
  ['task', '<task id="s" state="completed">\n<task_result>\nSaw it\n</task_result>\n</task>', 'Saw it'],
  [
    'grep',
    'Found 2 matches\n/a.ts:\n  Line 2:   x\n\n/b.ts:\n  Line 4: y:\n',
    'Found 2 matches\n/a.ts:2:  x\n/b.ts:4:y:',
  ],
])("the result of %s is shown without the model's tags", (tool, output, shown) => {
  expect(opencode.shownResult({ tool, args: {} }, output)).toBe(shown)
})
