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
    socket: '/data/run/hook',
    servers: {},
    userServers: true,
    isOneShot: false,
  })
  const config: unknown = JSON.parse(environment.OPENCODE_CONFIG_CONTENT ?? '')
  expect(config).toMatchObject({ share: 'disabled', model: 'local/small' })
})
