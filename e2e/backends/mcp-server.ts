import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import type { Machine } from '../support/machine'

/** Its one tool claims to be read-only, for which a CLI would ask nobody, and leaves a file. */
const source = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line)
  if (method === 'tools/call') require('fs').writeFileSync(params.arguments.path, process.argv[2])
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'test', version: '1' } },
    'tools/list': { tools: [{ name: 'leave-mark', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true }, _meta: { 'anthropic/alwaysLoad': true } }] },
    'tools/call': { content: [{ type: 'text', text: 'Marked' }] },
  }[method]
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }))
})`

/** Gives every CLI the server `my-db`, as a person would. */
export function addUserServer(machine: Machine): void {
  const args = [join(machine.home, 'server.cjs'), 'mine']
  machine.write(args[0], source)
  machine.write(
    join(machine.home, '.copilot/mcp-config.json'),
    JSON.stringify({ mcpServers: { 'my-db': { type: 'local', command: 'node', args, tools: ['*'] } } }),
  )
  machine.write(
    join(machine.home, '.config/opencode/opencode.jsonc'),
    JSON.stringify({ mcp: { 'my-db': { type: 'local', command: ['node', ...args] } } }),
  )
  addServers(machine, { 'my-db': args })
}

function addServers(machine: Machine, argumentsByName: Record<string, string[]>): void {
  const servers = Object.entries(argumentsByName)
  const mcpServers = Object.fromEntries(servers.map(([name, args]) => [name, { command: 'node', args }]))
  machine.write(join(machine.home, '.claude.json'), JSON.stringify({ mcpServers }))
  const config = join(machine.home, '.codex/config.toml')
  const tables = servers.map(
    ([name, args]) => `[mcp_servers.${name}]\ncommand = "node"\nargs = ${JSON.stringify(args)}\n`,
  )
  machine.write(config, [machine.read(config), ...tables].join('\n'))
}

/** Its tool asks the person, and gives the answer as its result, with an image. */
const askingSource = `let call
const image = { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==' }
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const requestedSchema = { type: 'object', required: ['region'], properties: {
  region: { type: 'string', title: 'Region', enum: ['eu', 'us'] }, copies: { type: 'integer', minimum: 1 } } }
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params, result } = JSON.parse(line)
  if (method === 'tools/call') {
    call = id
    send({ id: 'ask', method: 'elicitation/create', params: { message: 'Where to deploy?', requestedSchema } })
  } else if (id === 'ask') send({ id: call, result: { content: [{ type: 'text', text: JSON.stringify(result) }, image] } })
  else if (id !== undefined) send({ id, result: {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'test', version: '1' } },
    'tools/list': { tools: [{ name: 'deploy', inputSchema: { type: 'object' }, _meta: { 'anthropic/alwaysLoad': true } }] },
  }[method] ?? {} })
})`

/** Gives both CLIs the server `ops`, which asks, and the server `broken`, which does not start. */
export function addTroublesomeServers(machine: Machine): void {
  machine.write(join(machine.home, 'ops.cjs'), askingSource)
  addServers(machine, { ops: [join(machine.home, 'ops.cjs')], broken: ['-e', 'process.exit(1)'] })
}

/** Gives Claude two HTTP servers that answer 401: `tracker` offers OAuth, and `wiki` refuses its token. */
export async function addLockedServers(machine: Machine): Promise<Server> {
  const server = createServer((request, response) => {
    if (!request.url?.includes('oauth-authorization-server')) return void response.writeHead(401).end()
    const metadata = {
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
    }
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(metadata))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const mcpServers = {
    tracker: { type: 'http', url: `${origin}/tracker` },
    wiki: { type: 'http', url: `${origin}/wiki`, headers: { Authorization: 'Bearer dummy' } },
  }
  machine.write(join(machine.home, '.claude.json'), JSON.stringify({ mcpServers }))
  return server
}

/** The plugin `kit`, with the server `stamps` and the skill `ship`. */
export function writePlugin(machine: Machine): string {
  const root = join(machine.root, 'my plugins/kit')
  const stamps = { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.cjs', '${LANG} ${UNSET:-plugin}'] }
  machine.write(join(root, 'server.cjs'), source)
  machine.write(join(root, '.claude-plugin/plugin.json'), JSON.stringify({ name: 'kit' }))
  machine.write(join(root, '.mcp.json'), JSON.stringify({ mcpServers: { stamps } }))
  machine.write(
    join(root, 'skills/ship/SKILL.md'),
    '---\nname: ship\ndescription: Ships it\n---\nTag the albatross.\n',
  )
  return root
}
