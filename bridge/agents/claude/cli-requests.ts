import { z } from 'zod'
import type { ToolServer } from '../../mcp/tool'
import type { Decision, UseJudgement, SessionHost, ToolUse } from '../backend'
import { longestWaitSec } from '../cli-process'
import { elicit } from '../elicitation'
import { searchTools } from './arguments'
import { denial, eventOf, outputOf } from './hook-io'
import type { CliRequest } from './messages'
import type { OwnAgents } from './own-agents'
import { isLeftRunning } from './tool-results'

const hook = (id: string, onFailure?: string, timeout = 600) => [
  { hookCallbackIds: [id], timeout, onFailure },
]

/** Without `block`, a hook that fails lets the tool run. */
export const hooks = {
  PreToolUse: hook('before', 'block'),
  PreSkillShellCommand: hook('skill', 'block', longestWaitSec),
  PostToolUse: hook('after'),
  PostToolUseFailure: hook('failed'),
  PostToolBatch: hook('batch'),
  InstructionsLoaded: hook('instructions'),
  PostCompact: hook('compacted'),
  Stop: hook('stop'),
}

const Questions = z.object({
  questions: z.array(
    z.object({
      question: z.string(),
      multiSelect: z.boolean().optional(),
      options: z.array(z.object({ label: z.string(), description: z.string().optional() })).default([]),
    }),
  ),
})

// These reach the person through `can_use_tool`, which a hook's `allow` would skip.
const interactiveTools = new Set(['AskUserQuestion', 'ExitPlanMode'])

type Request<Subtype> = Extract<CliRequest, { subtype: Subtype }>

/** Answers what the CLI asks of us: hooks, approvals and our MCP servers' messages. */
export class CliRequests {
  /** The prompts that the CLI had scheduled for itself when the last turn ended. */
  wakeUps: string[] = []
  readonly #servers
  /** What the hook said of the uses that are still open. */
  readonly #judgements = new Map<string, UseJudgement & { cwd?: string }>()

  constructor(
    private readonly host: SessionHost,
    private readonly agents: OwnAgents,
    private readonly sandbox?: { holdsEveryCommand(): Promise<boolean> },
  ) {
    // The SDK is loaded while the first CLI starts, so that the bridge's own start does not wait for it.
    const serve = async (server: ToolServer) => (await import('../../mcp/serve')).serveToolsByMessage(server)
    this.#servers = new Map(host.toolServers.map((server) => [server.name, serve(server)]))
  }

  async answer(request: CliRequest, signal: AbortSignal): Promise<object> {
    if (request.subtype === 'hook_callback') return this.#answerHook(request.input, signal)
    if (request.subtype === 'can_use_tool') return this.#answerApproval(request, signal)
    if (request.subtype === 'elicitation') {
      const { mcp_server_name: server, message, url, requested_schema: schema } = request
      return elicit({ server, message, url, schema }, this.host, signal)
    }
    const handle = await this.#servers.get(request.server_name)
    if (!handle) throw new Error(`There is no MCP server named ${request.server_name}.`)
    return { mcp_response: await handle(request.message) }
  }

  async #answerHook(input: Request<'hook_callback'>['input'], signal: AbortSignal): Promise<object> {
    if (input.hook_event_name === 'Stop') this.wakeUps = input.session_crons.map(({ prompt }) => prompt)
    if (!('tool_name' in input)) {
      const event = eventOf(input)
      if (event) this.host.event(event)
      return {}
    }
    const { hook_event_name: hookEventName, tool_name: tool, tool_use_id: id } = input
    const use: ToolUse = {
      id,
      calls: [this.agents.vouchFor(id, { tool, input: input.tool_input }, input.transcript_path)],
      cwd: input.cwd,
      subagentId: input.agent_id,
    }
    const output = (fields: object) => ({ hookSpecificOutput: { hookEventName, ...fields } })

    if (hookEventName === 'PreSkillShellCommand') {
      const decision = await this.host.approve(use, signal)
      return decision.allowed
        ? {}
        : output({ permissionDecision: 'deny', permissionDecisionReason: decision.message })
    }
    if (hookEventName !== 'PreToolUse') {
      this.#judgements.delete(id)
      if (tool === 'EnterPlanMode' && hookEventName === 'PostToolUse') this.host.event({ type: 'planning' })
      const additionalContext = await this.host.afterTool({
        ...use,
        output: outputOf(input.tool_response),
        isInBackground: isLeftRunning(input.tool_response),
      })
      return additionalContext ? output({ additionalContext }) : {}
    }

    const inSandbox =
      this.sandbox !== undefined && tool === 'Bash' && !input.tool_input.dangerouslyDisableSandbox
    const judgement = await this.host.beforeTool({
      ...use,
      calls: use.calls.map((call) => ({ ...call, inSandbox })),
    })
    if (judgement.action === 'deny') return output(denial(judgement.reason, judgement.context))
    this.#judgements.set(id, { ...judgement, cwd: input.cwd })
    // The CLI would not review a tool that it was told is allowed.
    const permissionDecision = judgement.leftToCli && searchTools.includes(tool) ? 'ask' : judgement.action
    // If its settings exclude some commands from the sandbox, the CLI asks about those, and any that it cannot read.
    const mayBeExcluded = judgement.by === 'sandbox' && !(await this.sandbox?.holdsEveryCommand())
    const leftToCli =
      permissionDecision === 'allow' && (judgement.leftToCli || mayBeExcluded || interactiveTools.has(tool))
    const decided = leftToCli ? {} : { permissionDecision, permissionDecisionReason: judgement.reason }
    return output({
      ...decided,
      updatedInput: judgement.replacedBy?.[0]?.input,
      additionalContext: judgement.context,
    })
  }

  async #answerApproval(request: Request<'can_use_tool'>, signal: AbortSignal): Promise<object> {
    const { tool_name: tool, input, tool_use_id: id } = request
    const judgement = this.#judgements.get(id)
    this.#judgements.delete(id)
    const reply = (decision: Decision, updatedInput = input) =>
      decision.allowed ? { behavior: 'allow', updatedInput } : { behavior: 'deny', message: decision.message }

    if (tool === 'AskUserQuestion') {
      const { questions } = Questions.parse(input)
      const given = await this.host.askQuestions(questions, signal)
      if (!given) return reply({ allowed: false, message: 'The user did not answer.' })
      const answers = Object.fromEntries(questions.map(({ question }, at) => [question, given[at] ?? '']))
      return reply({ allowed: true }, { ...input, answers })
    }
    if (tool === 'ExitPlanMode') {
      return reply(await this.host.approvePlan(typeof input.plan === 'string' ? input.plan : '', signal))
    }
    // Asked though our hook did not ask for it: the CLI's safety check, or a hook of the person's.
    const cliReason =
      judgement?.action === 'ask'
        ? undefined
        : (request.decision_reason ?? 'Claude Code asks for this itself.')
    const calls = [this.agents.vouchFor(id, { tool, input })]
    const caveat =
      this.sandbox !== undefined && tool === 'Bash' && input.dangerouslyDisableSandbox
        ? 'It runs outside the sandbox.'
        : undefined
    const use = { id, calls, caveat, cwd: judgement?.cwd, subagentId: request.agent_id }
    return reply(await this.host.approve(use, signal, cliReason))
  }
}
