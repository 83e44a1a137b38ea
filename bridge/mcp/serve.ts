import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import {
  CallToolRequestSchema,
  CancelledNotificationSchema,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js'
import { version } from '#core/protocol/version'
import { messageOf } from '#core/text/message-of'
import { inputSchemaOf, type ToolServer } from './tool'

// The only module that knows the MCP SDK.

export async function serveTools(server: ToolServer, transport: Transport): Promise<void> {
  const mcp = new Server({ name: server.name, version }, { capabilities: { tools: {} } })
  mcp.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: server.tools.map((tool) => ({
      name: tool.name,
      description: tool.description,
      inputSchema: inputSchemaOf(tool),
      _meta: server.onDemand ? undefined : { 'anthropic/alwaysLoad': true },
    })),
  }))
  mcp.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    try {
      return { content: [{ type: 'text', text: await server.call(params.name, params.arguments) }] }
    } catch (error) {
      return { content: [{ type: 'text', text: messageOf(error) }], isError: true }
    }
  })
  await mcp.connect(transport)
}

export function serveToolsOnStdio(server: ToolServer): Promise<void> {
  return serveTools(server, new StdioServerTransport())
}

/** Serves tools to a CLI that hands over MCP messages one by one and wants each one's reply back. */
export async function serveToolsByMessage(server: ToolServer): Promise<(message: object) => Promise<object>> {
  const waiting = new Map<unknown, (reply: object) => void>()
  const noReply = { jsonrpc: '2.0', id: 0, result: {} }
  function settle(id: unknown, reply: object): void {
    waiting.get(id)?.(reply)
    waiting.delete(id)
  }
  const transport: Transport = {
    start: async () => {},
    close: async () => {},
    async send(reply) {
      if ('id' in reply) settle(reply.id, reply)
    },
  }
  await serveTools(server, transport)
  return (message) =>
    new Promise((resolve) => {
      if ('id' in message && 'method' in message) waiting.set(message.id, resolve)
      else {
        // A cancelled call is never answered.
        settle(CancelledNotificationSchema.safeParse(message).data?.params.requestId, noReply)
        resolve(noReply)
      }
      transport.onmessage?.(message as Parameters<NonNullable<Transport['onmessage']>>[0])
    })
}
