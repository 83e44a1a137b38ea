import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { serverName, type Client } from './client'
import { isTable } from './config-format'
import { jsonWithComments } from './json-config'

export const opencode: Client = {
  name: 'opencode',
  changes({ project, remove, vibeward }) {
    const folder = project ?? join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode')
    const commented = join(folder, 'opencode.jsonc')
    function value(present: unknown) {
      if (remove) return undefined
      const earlier = isTable(present) ? present : {}
      const environment = { ...(isTable(earlier.environment) && earlier.environment), ...vibeward.env }
      const command = [vibeward.command, ...vibeward.args, 'mcp']
      return {
        ...earlier,
        type: 'local',
        command,
        ...(Object.keys(environment).length > 0 && { environment }),
      }
    }
    const file = existsSync(commented) ? commented : join(folder, 'opencode.json')
    return [{ file, format: jsonWithComments, key: ['mcp', serverName], value }]
  },
  nextStep: () => 'Start opencode again.',
}
