import { z } from 'zod'
import { limitName, limitWarning } from '../limit-words'
import type { Message } from './messages'

type Limit = Message<'rate_limit_event'>['rate_limit_info']

/** Past the plan's limit, extra usage may pay, and then nothing is refused. */
export const isRefusing = ({ status, overageStatus, isUsingOverage }: Limit) =>
  status === 'rejected' && !isUsingOverage && !overageStatus?.startsWith('allowed')

const McpStatus = z.object({
  mcpServers: z.array(z.object({ name: z.string(), error: z.string().optional() })),
})

/**
 * From the CLI's answer to `mcp_status`. It says `needs-auth` only of a server that offers OAuth, and `failed` of any
 * other that refuses it.
 */
export const refusedLogins = (status: unknown) =>
  McpStatus.parse(status)
    .mcpServers.filter(({ error }) => error?.includes('HTTP 401'))
    .map(
      ({ name }) =>
        `The MCP server ${name} needs a login: it answered 401. Check the token in its configuration.`,
    )

/** What the person should know of the CLI's messages. States that it repeats are said once for each process. */
export class Notices {
  readonly #said = new Set<string>()

  of(message: Message<'system'>): string[] {
    switch (message.subtype) {
      case 'init':
        return this.#ofStart(message)
      case 'informational':
        // The CLI's own terminal hides `info`, and the blocked message stands right above.
        if ((message.level === 'info' || message.tool_use_id) && !message.prevent_continuation) return []
        return [message.content?.split('\n\nOriginal prompt: ')[0] ?? '']
      case 'model_fallback':
      case 'model_refusal_fallback':
        return [message.content || `${message.fallback_model} answers in place of ${message.original_model}.`]
      case 'notification':
        return ['high', 'immediate'].includes(message.priority ?? '') ? this.#once(message.text ?? '') : []
      case 'session_writes_lost':
        return this.#once('The disk is full, so Claude Code could not save all of this session.')
      default:
        return []
    }
  }

  ofLimit(limit: Limit): string[] {
    const { status, utilization, surpassedThreshold, rateLimitType: type, resetsAt } = limit
    if (status === 'allowed_warning') {
      const warning = limitWarning(utilization && utilization * 100, type, resetsAt)
      return this.#once(warning, `${type} ${resetsAt} ${surpassedThreshold}`)
    }
    if (status !== 'rejected' || isRefusing(limit)) return []
    return this.#once(
      `You have reached your ${limitName(type)}. Extra usage pays until it resets.`,
      `over ${resetsAt}`,
    )
  }

  #ofStart({ plugin_errors = [], mcp_servers = [] }: Message<'system'>): string[] {
    const named = (wanted: string) =>
      mcp_servers.filter(({ status }) => status === wanted).map(({ name }) => name)
    const locked = named('needs-auth').join(', ')
    return [
      ...plugin_errors.map(({ message }) => message),
      ...named('failed').map((name) => `The MCP server ${name} did not start.`),
      ...(locked
        ? [`These MCP servers need a login: ${locked}. Run "claude" in a terminal, then /mcp.`]
        : []),
    ].flatMap((text) => this.#once(text))
  }

  #once(text: string, key = text): string[] {
    if (this.#said.has(key)) return []
    this.#said.add(key)
    return [text]
  }
}
