import type { Readable, Writable } from 'node:stream'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import {
  CallToolRequestSchema,
  CancelledNotificationSchema,
  ListToolsRequestSchema,
  type JSONRPCMessage,
} from '@modelcontextprotocol/sdk/types.js'
import { version } from '#core/protocol/version'
import { messageOf } from '#core/text/message-of'
import { SentRequests } from '../base/requests'
import { inputSchemaOf, type ToolServer } from './tool'

// The only module that knows the MCP SDK.

async function serveTools(server: ToolServer, transport: Transport): Promise<void> {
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

/** One message a line, as on stdio. A line longer than `longestLine` bytes is refused. */
export function serveToolsOnStreams(
  server: ToolServer,
  input: Readable,
  output: Writable,
  longestLine?: number,
): Promise<void> {
  return serveTools(server, new StdioServerTransport(input, output, { maxBufferSize: longestLine }))
}

/** Serves tools to a CLI that hands over MCP messages one by one and wants each one's reply back. */
export async function serveToolsByMessage(
  server: ToolServer,
): Promise<(message: object) => Promise<unknown>> {
  const requests = new SentRequests()
  const noReply = { jsonrpc: '2.0', id: 0, result: {} }
  const transport: Transport = {
    start: async () => {},
    close: async () => {},
    async send(reply) {
      if ('id' in reply) requests.settle(reply.id, { result: reply })
    },
  }
  await serveTools(server, transport)
  return async (given) => {
    const message = given as JSONRPCMessage
    const pass = () => transport.onmessage?.(message)
    if ('id' in message && 'method' in message) return requests.send(pass, message.id)
    // The SDK never answers a cancelled call, and the CLI still waits for it.
    requests.settle(CancelledNotificationSchema.safeParse(message).data?.params.requestId, {
      result: noReply,
    })
    pass()
    return noReply
  }
}
