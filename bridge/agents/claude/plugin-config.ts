import { createHash } from 'node:crypto'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { writeNewFile } from '../../base/new-file'
import type { Launch } from '../backend'
import { serversOf } from '../plugin-servers'

/**
 * `--strict-mcp-config` drops the plugins' servers too, so they are handed back under the names that they had.
 * In a private file, since arguments are there for every user to read. Gives its path.
 */
export function writePluginConfig(launch: Launch, report: (problem: string) => void): string | undefined {
  const declared = launch.plugins.flatMap((root) => serversOf(root, report))
  if (declared.length === 0) return undefined
  const servers = declared.map(
    ({ plugin, root, name, server }) =>
      [
        `plugin_${plugin}_${name}`,
        server.url === undefined ? { ...server, env: { CLAUDE_PLUGIN_ROOT: root, ...server.env } } : server,
      ] as const,
  )
  const text = JSON.stringify({ mcpServers: Object.fromEntries(servers) })
  const folder = join(launch.dataFolder, 'run')
  const file = join(folder, `servers-${createHash('sha256').update(text).digest('hex').slice(0, 16)}.json`)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  if (!existsSync(file)) writeNewFile(file, text, 0o600)
  return file
}
