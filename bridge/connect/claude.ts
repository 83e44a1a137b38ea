import { homedir } from 'node:os'
import { join } from 'node:path'
import { claudeFolder } from '../agents/claude-folder'
import type { Environment } from '../projects/environments'
import { hookChanges } from './claude-hooks'
import { serverEntry, serverName, type Client } from './client'
import { json } from './json-config'

export const claude: Client = {
  name: 'Claude Code',
  changes: (setup) => [
    {
      file: setup.project
        ? join(setup.project, '.mcp.json')
        : join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'),
      // Claude Code takes a file with a comment or a trailing comma for corrupt.
      format: json,
      key: ['mcpServers', serverName],
      value: serverEntry(setup, { type: 'stdio' }),
    },
    ...hookChanges(
      join(
        setup.project ? join(setup.project, '.claude') : claudeFolder(process.env as Environment),
        'settings.json',
      ),
      setup,
    ),
  ],
  nextStep: ({ project }) =>
    `Start claude anew${project ? ' and approve the server when it asks' : ''}; /mcp lists it.`,
}
