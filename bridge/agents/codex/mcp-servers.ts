import type { ToolServer } from '../../mcp/tool'
import type { Launch } from '../backend'
import { longestWaitSec } from '../cli-process'
import { entryOf, serversOf, type PluginServer } from '../plugin-servers'
import { offerTools, type Offer } from '../tool-relay'
import type { Configuration } from './messages'
import { asIdentifier } from './tool-calls'

export const withoutServers = (names: string[]) =>
  Object.fromEntries(names.map((name) => [name, { enabled: false }]))

interface Wanted extends Offer {
  own: ToolServer[]
  userServers: boolean
  report(problem: string): void
}

/** A thread's `mcp_servers`, which Codex lays over the person's own. */
export async function mcpServersFor(launch: Launch, person: Configuration, wanted: Wanted): Promise<object> {
  const { own, userServers } = wanted
  const servers = new Map<string, object>()
  for (const server of own) {
    servers.set(server.name, {
      ...(await offerTools(server, launch.dataFolder, wanted)),
      enabled: true,
      required: true,
      tool_timeout_sec: longestWaitSec,
      // The hook has judged the call already.
      default_tools_approval_mode: 'approve',
      omit_tools_from: server.onDemand ? [] : ['deferred'],
    })
  }
  const isTaken = (name: string) =>
    [...servers.keys()].some((other) => asIdentifier(other) === asIdentifier(name))

  for (const declared of launch.plugins.flatMap((root) =>
    serversOf(root, (problem) => wanted.report(problem)),
  )) {
    const { name, plugin } = declared
    if (!isTaken(name) && /^[\w-]+$/.test(name)) {
      // If the person has a server of this name, Codex would merge the two and give this one its variables. So it gets
      // a prefix.
      servers.set(
        name in person.mcp_servers ? `${asIdentifier(plugin)}_${name}` : name,
        codexEntryOf(declared, launch),
      )
    } else
      wanted.report(`The MCP server ${name} of the plugin ${plugin} was not loaded. Give it another name.`)
  }
  const unwanted = Object.keys(person.mcp_servers).filter((name) => !userServers || isTaken(name))
  return { ...withoutServers(unwanted), ...Object.fromEntries(servers) }
}

function codexEntryOf(declared: PluginServer, launch: Launch): object {
  const entry = entryOf(declared, launch)
  if ('url' in entry) return { url: entry.url, http_headers: entry.headers }
  // As on Claude, a server gets the chat's environment.
  return { ...entry, env_vars: Object.keys(launch.environment) }
}
