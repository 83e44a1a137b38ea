import type { ToolServer } from '../../mcp/tool'
import type { Launch } from '../backend'
import { entryOf, serversOf, type ServerEntry } from '../plugin-servers'
import { offerTools, type Offer } from '../tool-relay'

/** Our MCP servers and the plugins', by name. */
export async function serversFor(
  launch: Launch,
  own: ToolServer[],
  offer: Offer,
  report: (problem: string) => void,
): Promise<Record<string, ServerEntry>> {
  const servers = new Map<string, ServerEntry>()
  for (const server of own) servers.set(server.name, await offerTools(server, launch.dataFolder, offer))
  for (const declared of launch.plugins.flatMap((root) => serversOf(root, report))) {
    const { name, plugin } = declared
    if (!servers.has(name) && /^[\w-]+$/.test(name)) servers.set(name, entryOf(declared, launch))
    else report(`The MCP server ${name} of the plugin ${plugin} was not loaded. Give it another name.`)
  }
  return Object.fromEntries(servers)
}
