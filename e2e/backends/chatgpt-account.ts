import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import type { Machine } from '../support/machine'

const listEvents = {
  name: 'calendar_list_events',
  description: 'List events.',
  inputSchema: { type: 'object', properties: {} },
  annotations: { readOnlyHint: true },
  _meta: { connector_id: 'calendar', connector_name: 'Calendar', link_id: 'link' },
}

const appAnswers: Record<string, (params: any) => object> = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'apps', version: '1' },
  }),
  'tools/list': () => ({ tools: [listEvents] }),
  'tools/call': () => ({ content: [{ type: 'text', text: 'Lunch at noon' }] }),
}

/** Logs Codex in to a made-up ChatGPT account on loopback, which has a calendar app. Gives how to close it. */
export async function addChatgptAccount(machine: Machine): Promise<() => void> {
  const server = createServer(async (request, response) => {
    const body = await text(request)
    if (!/\/(apps|mcp)\/?$/.test(request.url ?? '') || !body) return void response.writeHead(404).end()
    const { id, method, params } = JSON.parse(body)
    if (id === undefined) return void response.writeHead(202).end()
    response.writeHead(200, { 'content-type': 'application/json' })
    response.end(JSON.stringify({ jsonrpc: '2.0', id, result: appAnswers[method]?.(params) ?? {} }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  // Whatever else Codex asks of OpenAI ends here too.
  Object.assign(machine.env, { HTTPS_PROXY: origin, NO_PROXY: '127.0.0.1' })

  const claims = { 'https://api.openai.com/auth': { chatgpt_plan_type: 'pro', chatgpt_account_id: 'dummy' } }
  const id_token = `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.dummy`
  const tokens = { id_token, access_token: 'dummy', refresh_token: 'dummy', account_id: 'dummy' }
  machine.write(join(machine.home, '.codex/auth.json'), JSON.stringify({ tokens, last_refresh: new Date() }))
  const config = join(machine.home, '.codex/config.toml')
  const settings = machine
    .read(config)
    .replace('apps = false', 'apps = true, enable_request_compression = false')
    .replace(/env_key = .*/, 'requires_openai_auth = true')
  machine.write(config, `chatgpt_base_url = "${origin}"\n${settings}`)
  return () => server.close().closeAllConnections()
}
