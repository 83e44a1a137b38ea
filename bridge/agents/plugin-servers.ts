import { messageOf } from '#core/text/message-of'
import { mcpServersIn, readManifest, type Server } from './plugin-manifest'

export interface PluginServer {
  plugin: string
  root: string
  name: string
  server: Server
}

/** The MCP servers that a plugin declares, with `${CLAUDE_PLUGIN_ROOT}` filled in. A broken plugin is reported and has none. */
export function serversOf(root: string, report: (problem: string) => void): PluginServer[] {
  const filledIn = (server: Server) =>
    JSON.parse(JSON.stringify(server), (_, value: unknown) =>
      typeof value === 'string' ? value.replaceAll('${CLAUDE_PLUGIN_ROOT}', () => root) : value,
    ) as Server
  try {
    const manifest = readManifest(root)
    return [...new Map(mcpServersIn(root, manifest))].map(([name, server]) => ({
      plugin: manifest.name,
      root,
      name,
      server: filledIn(server),
    }))
  } catch (error) {
    report(`The MCP servers of the plugin in ${root} were not loaded. ${messageOf(error)}`)
    return []
  }
}
