import { homedir } from 'node:os'
import { join } from 'node:path'
import { serverEntry, serverName, type Client } from './client'
import { jsonWithComments } from './json-config'

export const copilot: Client = {
  name: 'Copilot',
  changes: (setup) => [
    {
      file: setup.project
        ? join(setup.project, '.github/mcp.json')
        : join(process.env.COPILOT_HOME || join(homedir(), '.copilot'), 'mcp-config.json'),
      format: jsonWithComments,
      key: ['mcpServers', serverName],
      value: serverEntry(setup, { type: 'local', tools: ['*'] }),
    },
  ],
  nextStep: ({ project }) => `Start Copilot again${project ? ', and trust this folder in it' : ''}.`,
}
