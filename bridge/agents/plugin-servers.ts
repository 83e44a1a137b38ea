import { messageOf } from '#core/text/message-of'
import type { Launch } from './backend'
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

export type ServerEntry =
  | { url: string; headers: Record<string, string> }
  | { command: string; args: string[]; env: Record<string, string>; cwd?: string }

/** How to reach a plugin's server, with variables filled in as Claude does. */
export function entryOf({ root, server }: PluginServer, { environment, projectRoot }: Launch): ServerEntry {
  const variables: Record<string, string> = { ...environment, CLAUDE_PROJECT_DIR: projectRoot }
  const expand = (text: string) =>
    text.replace(
      /\$\{(\w+)(?::-([^}]*))?\}/g,
      (whole, name: string, fallback?: string) => variables[name] || (fallback ?? whole),
    )
  const expandAll = (texts: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, expand(text)]))

  if (server.url !== undefined) return { url: expand(server.url), headers: expandAll(server.headers) }
  return {
    command: expand(server.command),
    args: server.args?.map(expand) ?? [],
    cwd: server.cwd && expand(server.cwd),
    env: { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PROJECT_DIR: projectRoot, ...expandAll(server.env) },
  }
}
