import { expect, test } from 'vitest'
import type { AgentEvent } from '#core/chat/reply/events'
import { Gate } from './gate'
import { Threads } from './threads'
import { ToolRuns } from './tool-runs'

const tools = {
  a: { name: 'calendar_list_events' },
  b: { name: 'search', _meta: { connector_name: 'Google Drive' } },
}

const announce = (gate: Gate, callId: string) =>
  gate.hookRuns.read({ method: 'hook/started', params: { run: { id: `pre-tool-use:0:flags:${callId}` } } })

const callHook = (gate: Gate, callId: string, tool: string) =>
  gate.hook.call('PreToolUse', {
    tool_name: tool,
    tool_input: {},
    tool_use_id: callId,
    turn_id: 't',
    cwd: '/',
  })

test("a hook that overtakes Codex's output is judged after what came before it", async () => {
  const judgedFor: string[] = []
  const host: any = {
    toolServers: [],
    beforeTool: async ({ subagentId }: any) => (judgedFor.push(subagentId), { action: 'allow' }),
  }
  const threads = new Threads()
  const gate = new Gate(host, () => ({}) as any, threads, new ToolRuns(threads, () => {}))
  const answer = callHook(gate, 'call', 'Bash')
  announce(gate, 'another')
  await new Promise(setImmediate)
  expect(judgedFor).toEqual([])

  threads.turnStarted('helper', 't')
  announce(gate, 'call')
  await answer
  expect(judgedFor).toEqual(['helper'])
})

test('a stop while a hook waits to be announced withdraws its question', async () => {
  const host: any = {
    toolServers: [],
    beforeTool: async () => ({ action: 'ask' }),
    approve: async (_: unknown, signal: AbortSignal) => ({ allowed: !signal.aborted, message: 'Stopped.' }),
  }
  const threads = new Threads()
  const gate = new Gate(
    host,
    () => ({ request: async () => {} }) as any,
    threads,
    new ToolRuns(threads, () => {}),
  )
  threads.turnStarted(threads.mainId, 't')
  const answer = callHook(gate, 'call', 'Bash')
  announce(gate, 'call')
  threads.turnEnded(threads.mainId)
  expect(await answer).toContain('"permissionDecision":"deny"')
})

test("an app's tool is judged by its listed name, and one that is not listed shows as denied", async () => {
  const [judged, events]: [string[], AgentEvent[]] = [[], []]
  const host: any = {
    toolServers: [],
    beforeTool: async ({ calls }: any) => (judged.push(calls[0].tool), { action: 'allow' }),
  }
  const server: any = { request: async () => ({ data: [{ name: 'codex_apps', tools }] }) }
  const threads = new Threads()
  const gate = new Gate(host, () => server, threads, new ToolRuns(threads, (event) => events.push(event)))
  for (const name of ['calendar__list_events', 'google_drive__search', 'mail__send']) {
    announce(gate, name)
    await callHook(gate, name, `mcp__codex_apps__${name}`)
  }
  expect(judged).toEqual(['mcp__codex_apps__calendar_list_events', 'mcp__codex_apps__search'])
  expect(events).toMatchObject([
    { name: 'mcp__codex_apps__mail__send' },
    { denial: expect.stringContaining('cannot tell') },
  ])
})
