import { z } from 'zod'
import { socketIn } from '../acp/hook-socket'
import type { Hooks, Setup } from '../acp/profile'

/** The module that opencode loads. It passes each event to the bridge, and fails closed without one. */
export function pluginSource(setup: Setup, added: { mcp: object; skills: string[] }): string {
  const { folder, userServers, isOneShot, launch } = setup
  const socket = socketIn(folder)
  const given = { ...added, socket, userServers, onlyPrompt: isOneShot ? launch.instructions : null }
  return `import { connect } from 'node:net'
const given = ${JSON.stringify(given)}
${plugin}`
}

const plugin = String.raw`
const waiting = new Map()
let lastId = 0, partial = '', isClosed = false
const gone = { error: "Vibeward's hook has lost its bridge." }
const bridge = connect(given.socket).setEncoding('utf8').on('error', () => {})
bridge.on('data', (text) => {
  const lines = (partial + text).split('\n')
  partial = lines.pop()
  for (const reply of lines.map((line) => JSON.parse(line))) waiting.get(reply.id)?.(reply)
})
bridge.on('close', () => {
  isClosed = true
  for (const settle of waiting.values()) settle(gone)
})
async function ask(event, fields) {
  const id = ++lastId
  const reply = isClosed ? gone : await new Promise((resolve) => {
    waiting.set(id, resolve)
    bridge.write(id + ' ' + JSON.stringify({ event, ...fields }) + '\n')
  })
  waiting.delete(id)
  if (reply.error) throw new Error(reply.error)
  return reply.answer
}
const tell = (event, fields) => ask(event, fields).catch(() => ({}))

// A subagent's own question would reach nobody, and the hook has asked already. Denials stay.
const unasked = (rule) =>
  rule === 'ask' ? 'allow'
  : rule && typeof rule === 'object' ? Object.fromEntries(Object.entries(rule).map(([key, each]) => [key, unasked(each)]))
  : rule

// All that opencode starts inherits its environment, so the password is there only while the port is being opened,
// which follows the first config hook. A wrong one stands in, since none might leave the port open.
let password = process.env.OPENCODE_SERVER_PASSWORD
const hidePassword = () => void (process.env.OPENCODE_SERVER_PASSWORD = crypto.randomUUID())
hidePassword()
function lendPassword() {
  if (password) process.env.OPENCODE_SERVER_PASSWORD = password
  password = undefined
  tell('starting').then(hidePassword)
}
// Laid over what a command or an MCP server would inherit.
const withheld = { OPENCODE_SERVER_PASSWORD: '', OPENCODE_CONFIG_CONTENT: '' }

const running = new Map(), unanswered = new Set(), addedToErrors = new Map()
async function after(callID, result) {
  const call = running.get(callID)
  running.delete(callID)
  return call && (await tell('after', { call, result })).context
}

export default async () => ({
  async config(config) {
    const own = unasked(typeof config.permission === 'string' ? { '*': config.permission } : (config.permission ?? {}))
    // These ask by default. The last rule that matches wins.
    for (const name of '*' in own ? [] : ['read', 'external_directory', 'doom_loop'])
      if (typeof own[name] !== 'string') own[name] = name in own ? { '*': 'allow', ...own[name] } : 'allow'
    config.permission = own
    for (const agent of Object.values(config.agent ?? {})) if (agent?.permission) agent.permission = unasked(agent.permission)
    if (given.onlyPrompt !== null) config.permission = { '*': 'deny' }
    if (!given.userServers) for (const server of Object.values(config.mcp ?? {})) server.enabled = false
    config.mcp = { ...config.mcp, ...given.mcp }
    for (const server of Object.values(config.mcp))
      if (server.type === 'local') server.environment = { ...withheld, ...server.environment }
    // A command or a skill of this name would run in place of /compact, and its shell lines are no calls.
    config.command = { ...config.command, compact: { template: 'Compact the conversation.' } }
    config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), ...given.skills] }
    lendPassword()
    await ask('ready', { servers: Object.keys(config.mcp ?? {}) })
  },
  async 'command.execute.before'(_, { parts }) {
    parts.splice(0, parts.length, { type: 'compaction', auto: false })
  },
  // For each @path in a subagent's prompt, opencode attaches the file with no call. The subagent has to read it.
  async 'chat.message'(_, { parts }) {
    parts.splice(0, parts.length, ...parts.filter(({ synthetic, url }) => !synthetic && !url?.startsWith('file:')))
  },
  async 'shell.env'(_, { env }) {
    Object.assign(env, withheld)
  },
  async 'tool.execute.before'({ tool, sessionID, callID }, { args }) {
    const call = { id: callID, agent: sessionID, tool, args }
    unanswered.add(sessionID)
    const answer = await ask('before', { call })
    if (answer.refusal) throw new Error(answer.refusal)
    Object.assign(args, answer.args)
    running.set(callID, call)
  },
  async 'tool.execute.after'({ callID }, result) {
    const parts = Array.isArray(result?.content) ? result.content : undefined
    const output = parts?.map((part) => part.text ?? '[' + part.type + ']').join('\n') ?? result?.output ?? ''
    const exitCode = result?.metadata?.exit || undefined
    const context = await after(callID, { output, exitCode, isError: Boolean(result?.isError || exitCode) })
    if (context && parts) parts.push({ type: 'text', text: context })
    else if (context) result.output += '\n\n' + context
  },
  // Before each request. No hook follows a call that failed, so its result is completed here.
  async 'experimental.chat.messages.transform'(_, { messages }) {
    for (const { callID, state } of messages.flatMap(({ parts }) => parts)) {
      if (state?.status !== 'error') continue
      if (running.has(callID)) addedToErrors.set(callID, await after(callID, { output: state.error, isError: true }))
      const added = addedToErrors.get(callID)
      if (added && !state.error.endsWith(added)) state.error += '\n\n' + added
    }
    const agent = messages[0]?.info.sessionID
    if (unanswered.delete(agent)) await tell('answered', { agent })
  },
  async 'experimental.chat.system.transform'(_, { system }) {
    if (given.onlyPrompt !== null) system.splice(0, system.length, given.onlyPrompt)
  },
  async 'experimental.session.compacting'({ sessionID }, { context }) {
    const { focus } = await tell('compacting', { agent: sessionID })
    if (focus) context.push('In the summary, keep above all: ' + focus)
  },
  async event({ event: { type, properties: { sessionID: agent, part, error, status } = {} } }) {
    if (part?.type === 'step-finish') {
      const { input, output, reasoning, cache } = part.tokens
      const counts = { input, output: output + reasoning, cacheRead: cache.read, cacheWrite: cache.write, cost: part.cost }
      await tell('counted', { agent: part.sessionID, counts })
    } else if (type === 'session.status' && status?.type === 'retry')
      await tell('retrying', { agent, cause: status.message, attempt: status.attempt })
    else if (type === 'session.error' && agent && error?.name !== 'MessageAbortedError')
      await tell('failed', { agent, message: error?.data?.message ?? error?.name, status: error?.data?.statusCode })
  },
})
`

const agent = z.string()
const call = z.object({ id: z.string(), agent, tool: z.string(), args: z.looseObject({}).catch({}) })
const count = z.number().catch(0)
const Message = z.discriminatedUnion('event', [
  z.object({ event: z.literal('ready'), servers: z.array(z.string()) }),
  z.object({ event: z.literal('starting') }),
  z.object({ event: z.literal('before'), call }),
  z.object({
    event: z.literal('after'),
    call,
    result: z.object({ output: z.string().catch(''), isError: z.boolean(), exitCode: z.number().optional() }),
  }),
  z.object({ event: z.literal(['answered', 'compacting']), agent }),
  z.object({
    event: z.literal('counted'),
    agent,
    counts: z.object({ input: count, output: count, cacheRead: count, cacheWrite: count, cost: count }),
  }),
  z.object({ event: z.literal('retrying'), agent, cause: z.string(), attempt: count }),
  z.object({ event: z.literal('failed'), agent, message: z.string(), status: z.number().optional() }),
])

export async function answerPlugin(line: unknown, hooks: Hooks): Promise<unknown> {
  const message = Message.parse(line)
  switch (message.event) {
    case 'ready':
      return hooks.checkIn(message.servers)
    case 'starting':
      return hooks.started()
    case 'before':
      return hooks.before(message.call)
    case 'after':
      return { context: await hooks.after(message.call, message.result) }
    case 'answered':
      return hooks.answered(message.agent)
    case 'compacting':
      return { focus: hooks.compacting(message.agent) }
    case 'retrying':
      return hooks.retrying(message.agent, message.cause, message.attempt)
    case 'counted':
      return hooks.counted(message.agent, message.counts)
    case 'failed':
      return hooks.failed(message.agent, message.message, message.status)
  }
}
