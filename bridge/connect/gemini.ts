import { homedir } from 'node:os'
import { join } from 'node:path'
import { serverEntry, serverName, type Client } from './client'
import { jsonWithComments } from './json-config'

export const gemini: Client = {
  name: 'Gemini CLI',
  changes: (setup) => [
    {
      file: join(setup.project ?? (process.env.GEMINI_CLI_HOME || homedir()), '.gemini/settings.json'),
      format: jsonWithComments,
      key: ['mcpServers', serverName],
      value: serverEntry(setup, {}),
    },
  ],
  nextStep: () =>
    'Start Gemini CLI again. It loads MCP servers only in a folder that you have trusted in it.',
}
