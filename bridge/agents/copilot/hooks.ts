import { z } from 'zod'
import { shellWord } from '#core/text/shell-word'
import type { Hooks } from '../acp/profile'

/** A week: the hook is where the person is asked. */
export const longestWaitSec = 604_800

// Copilot lets a call run when its hook times out, and refuses it when the hook fails. So this one fails first.
const script = `const [path, event, seconds] = process.argv.slice(1)
const fail = (why) => { console.error(why); process.exit(1) }
setTimeout(fail, seconds * 1000, 'Nobody answered in time.')
const input = JSON.parse(require('fs').readFileSync(0, 'utf8'))
const bridge = require('net').connect(path).setEncoding('utf8').on('error', () => {})
bridge.write(JSON.stringify({ id: 0, event, input }) + '\\n')
let reply = ''
bridge.on('close', () => fail('The hook has lost its bridge.')).on('data', (text) => {
  if (!(reply += text).endsWith('\\n')) return
  const { answer, error } = JSON.parse(reply)
  const denial = { permissionDecision: 'deny', permissionDecisionReason: error }
  process.stdout.write(JSON.stringify(answer ?? denial), () => process.exit(0))
})`

/** The `hooks.json` of our plugin. */
export function hooksFile(socket: string, timeoutSec = longestWaitSec) {
  const hookOn = (event: string) => {
    const words = [process.execPath, '-e', script, socket, event, String(timeoutSec * 0.9)]
    // Options that are meant for the project's own Node could keep this one from starting.
    return [{ type: 'command', bash: `NODE_OPTIONS= exec ${words.map(shellWord).join(' ')}`, timeoutSec }]
  }
  const events = ['sessionStart', 'preToolUse', 'postToolUse', 'postToolUseFailure', 'preCompact']
  return { version: 1, hooks: Object.fromEntries(events.map((event) => [event, hookOn(event)])) }
}

const Event = z.object({ agentId: z.string().optional() })
const Use = Event.extend({
  toolName: z.string(),
  toolArgs: z.union([z.string(), z.looseObject({})]).catch({}),
  toolResult: z.object({ resultType: z.string(), textResultForLlm: z.string().catch('') }).optional(),
  error: z.string().catch(''),
})
const Message = z.discriminatedUnion('event', [
  z.object({ event: z.literal(['sessionStart', 'preCompact']), input: Event }),
  z.object({ event: z.literal(['preToolUse', 'postToolUse', 'postToolUseFailure']), input: Use }),
])

export async function answerHook(line: unknown, hooks: Hooks, servers: () => string[]): Promise<unknown> {
  const message = Message.parse(line)
  switch (message.event) {
    case 'sessionStart':
      return hooks.checkIn(servers())
    case 'preCompact':
      return void hooks.compacting(message.input.agentId)
    default:
  }
  const { agentId: agent, toolName: tool, toolArgs, toolResult, error } = Use.parse(message.input)
  const isText = typeof toolArgs === 'string'
  const call = { agent, tool, args: isText ? { input: toolArgs } : toolArgs }
  if (message.event === 'preToolUse') {
    const { refusal, args } = await hooks.before(call)
    if (refusal) return { permissionDecision: 'deny', permissionDecisionReason: refusal }
    return { permissionDecision: 'allow', modifiedArgs: isText ? args?.input : args }
  }
  const [, output = '', code] =
    /^(.*?)(?:\n?<shellId: \S+ completed with exit code (\d+)>)?$/s.exec(
      toolResult?.textResultForLlm ?? error,
    ) ?? []
  const exitCode = Number(code) || undefined
  const isError = toolResult?.resultType !== 'success' || exitCode !== undefined
  return { additionalContext: await hooks.after(call, { output, isError, exitCode }) }
}
