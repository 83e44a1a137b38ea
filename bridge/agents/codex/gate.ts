import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import type { ToolCall } from '#core/permissions/types'
import { messageOf } from '#core/text/message-of'
import type { ToolServer } from '../../mcp/tool'
import type { Decision, SessionHost, ToolUse } from '../backend'
import { elicit } from '../elicitation'
import type { AppServer } from './app-server'
import { AfterUse, BeforeUse, hookServer } from './hook'
import { HookRuns } from './hook-runs'
import type { Params, ServerRequest } from './messages'
import { readPatch, withContents } from '../patches/patch-calls'
import { unwrapped } from './shell-wrapper'
import type { Threads } from './threads'
import { asyncQuestionsIn, builtInCalls, McpNames, mcpName } from './tool-calls'
import type { ToolRuns } from './tool-runs'

const unreviewed = 'Codex does not review this call in auto mode.'
const sandboxed = "It runs in Codex's sandbox; leaving that is another question."

/** A patch's use once its writes have other contents. */
function replaced(use: ToolUse, { tool_input: input, cwd }: BeforeUse, calls: ToolCall[]) {
  const patch = withContents(String(input.command), cwd, calls)
  const { diff, problem, calls: made } = readPatch(patch, cwd)
  const mismatch = isDeepStrictEqual(made, calls)
    ? undefined
    : 'The patch could not be completed. Send it in full.'
  return { use: { ...use, calls, diff }, patch, problem: problem ?? mismatch }
}

/**
 * Holds Codex to permissions. The hook judges each call and asks the person, since only it can tell the model why.
 * The approval request that follows is accepted if it is that same call, and is otherwise judged afresh.
 */
export class Gate {
  /** Whether commands run under a sandbox profile now. */
  isSandboxed = false
  /** Whether that is the sandbox which the launch describes. */
  followsLaunch = false
  readonly hook: ToolServer = {
    name: hookServer,
    onDemand: true,
    tools: [],
    call: async (hookEventName, args) => {
      const fields = await (hookEventName === 'PreToolUse'
        ? this.#before(BeforeUse.parse(args))
        : this.#after(AfterUse.parse(args)))
      return JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } })
    },
  }
  readonly hookRuns = new HookRuns()
  readonly #names: McpNames

  constructor(
    private readonly host: SessionHost,
    private readonly server: () => AppServer,
    private readonly threads: Threads,
    private readonly runs: ToolRuns,
  ) {
    this.#names = new McpNames(host.toolServers, server)
  }

  async answer({ method, params }: ServerRequest, signal: AbortSignal): Promise<object> {
    switch (method) {
      case 'item/commandExecution/requestApproval':
        return { decision: (await this.#approveCommand(params, signal)) ? 'accept' : 'decline' }
      case 'item/fileChange/requestApproval':
        return { decision: (await this.#approvePatch(params, signal)) ? 'accept' : 'decline' }
      case 'mcpServer/elicitation/request':
        if (!params._meta) return this.#elicit(params, signal)
        return (await this.#approveMcpCall(params, signal))
          ? { action: 'accept', content: {} }
          : { action: 'decline' }
      case 'item/tool/requestUserInput': {
        const { questions } = params
        const asked = questions.map(({ question, options }) => ({ question, options: options ?? [] }))
        const given = (await this.host.askQuestions(asked, signal)) ?? []
        return {
          answers: Object.fromEntries(
            given.map((text, at) => [questions[at]?.id ?? '', { answers: [text] }]),
          ),
        }
      }
    }
  }

  async #before(input: BeforeUse): Promise<object> {
    const { threadId, signal } = await this.#whenAnnounced(input)
    const deny = (reason: string) => ({ permissionDecision: 'deny', permissionDecisionReason: reason })
    const read = await this.#read(input, threadId).catch(messageOf)
    if (typeof read === 'string') {
      const calls = [{ tool: input.tool_name, input: input.tool_input }]
      this.runs.refused(threadId, { id: input.tool_use_id, calls }, read, read)
      return deny(read)
    }
    const judgement = await this.host.beforeTool(read.use)
    const { use, problem, patch } = judgement.replacedBy
      ? replaced(read.use, input, judgement.replacedBy)
      : { ...read, patch: undefined }
    // Codex's reviewer is never shown a call that needs no approval of Codex's.
    const isReviewed =
      /^(Bash|apply_patch|webrun|mcp__)/.test(input.tool_name) && !this.#names.isOwn(use.calls[0]?.tool ?? '')
    const cliReason = judgement.leftToCli && !isReviewed ? unreviewed : undefined

    // A denial wins over a patch's problem, since that could reveal lines of a denied file.
    const refusal = judgement.action === 'deny' ? judgement.reason : problem
    let decision: Decision = refusal ? { allowed: false, message: refusal } : { allowed: true }
    if (!refusal && (judgement.action === 'ask' || cliReason))
      decision = await this.#waitForPerson(threadId, () => this.host.approve(use, signal, cliReason))
    if (!decision.allowed) {
      this.runs.refused(threadId, use, decision.message)
      return { ...deny(decision.message), additionalContext: judgement.context }
    }
    this.runs.passed(threadId, use, !judgement.leftToCli || cliReason !== undefined)
    const answers = await this.#askInPlace(use, threadId, signal)
    const additionalContext = [judgement.context, answers].filter(Boolean).join('\n\n') || undefined
    // Codex takes `allow` only with a new input, and still asks for its approval.
    return {
      additionalContext,
      ...(patch && { permissionDecision: 'allow', updatedInput: { command: patch } }),
    }
  }

  /** Whose call it is. A stop during the wait counts, so the signal is taken before it where the thread is known. */
  async #whenAnnounced({ turn_id: turnId, tool_use_id: callId }: BeforeUse) {
    const find = () => {
      const threadId = this.threads.ofTurn(turnId)
      return { threadId, signal: this.threads.signalOf(threadId) }
    }
    const atArrival = find()
    await this.hookRuns.announced(callId)
    const now = find()
    return now.threadId === atArrival.threadId ? atArrival : now
  }

  async #after({ tool_use_id: id, tool_response: output }: AfterUse): Promise<object> {
    const use = this.runs.takePassed(id, output)
    return { additionalContext: use && (await this.host.afterTool({ ...use, output })) }
  }

  async #read({ tool_name: name, tool_input: input, tool_use_id: id, cwd }: BeforeUse, threadId: string) {
    const where = { id, cwd, subagentId: this.threads.subagentId(threadId) }
    const command = typeof input.command === 'string' ? input.command : ''
    if (name === 'apply_patch') {
      const reading = readPatch(command, cwd)
      return { use: { ...where, calls: reading.calls, diff: reading.diff }, problem: reading.problem }
    }
    if (name === 'Bash') {
      // Codex would turn it into a patch, and the person would be asked twice.
      if (/^(cd [^\n]+&& *)?apply_?patch *<</.test(command))
        throw new Error('Call the apply_patch tool itself, not through the shell')
      const caveat = this.isSandboxed ? sandboxed : undefined
      return {
        use: {
          ...where,
          calls: [{ tool: name, input: { command }, ...(this.followsLaunch && { inSandbox: true }) }],
          caveat,
        },
      }
    }
    const calls = name.startsWith('mcp__')
      ? [{ tool: await this.#names.real(name, threadId), input }]
      : builtInCalls(name, input)
    return { use: { ...where, calls } }
  }

  /**
   * Asks the questions of Codex's asynchronous tool here, in the hook. That tool does not wait, so its answers would
   * come after the work was done.
   */
  async #askInPlace({ calls: [call] }: ToolUse, threadId: string, signal: AbortSignal) {
    const questions = call && asyncQuestionsIn(call)
    if (!questions) return undefined
    const given = await this.#waitForPerson(threadId, () => this.host.askQuestions(questions, signal))
    const answers = questions.map(({ question }, at) => `${question} ${given?.[at] || '(no answer)'}`)
    return `The user has answered already:\n${answers.join('\n')}`
  }

  /**
   * Tells Codex that the person is being asked. Otherwise the script that made the call times out, and the model goes
   * on without it.
   */
  async #waitForPerson<Result>(threadId: string, ask: () => Promise<Result>): Promise<Result> {
    const tell = (method: string) =>
      void this.server()
        .request(method, { threadId })
        .catch(() => {})
    tell('thread/increment_elicitation')
    return ask().finally(() => tell('thread/decrement_elicitation'))
  }

  #approveCommand(params: Params<'item/commandExecution/requestApproval'>, signal: AbortSignal) {
    const { threadId, itemId, kind, reason, networkApprovalContext: network } = params
    const cwd = params.cwd ?? undefined
    if (network) {
      const calls = [{ tool: 'WebFetch', input: { url: `https://${network.host}` } }]
      return this.#judgeAfresh(threadId, { calls, caveat: 'A command wants to reach this host.' }, signal)
    }
    const calls = [{ tool: 'Bash', input: { command: unwrapped(params.command ?? '') } }]
    // In the sandbox, Codex asks only about a command that is to run outside it.
    if (kind !== 'command' || this.isSandboxed) {
      const leaving = calls.map(({ input }) => ({ tool: 'LeaveSandbox', input }))
      return this.#judgeAfresh(
        threadId,
        { calls: leaving, cwd, partOf: itemId, caveat: reason ? `Codex says: ${reason}` : undefined },
        signal,
      )
    }
    const seen = this.runs.findPassed(
      ({ id, ...use }) => id === itemId && use.cwd === cwd && isDeepStrictEqual(use.calls, calls),
    )
    return seen?.isSettled || this.#judgeAfresh(threadId, { calls, cwd, partOf: itemId }, signal)
  }

  #approvePatch({ threadId, itemId }: Params<'item/fileChange/requestApproval'>, signal: AbortSignal) {
    const changes = this.runs.changesOf(itemId)
    const paths = changes.flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : [path]))
    const covers = ({ calls }: ToolUse) =>
      paths.every((path) => calls.some(({ input }) => input.file_path === path))
    const seen = this.runs.findPassed((use) => use.id === itemId && paths.length > 0 && covers(use))
    const calls: ToolCall[] = paths.map((file_path) => ({ tool: 'Edit', input: { file_path } }))
    const diff = () => changes.map((change) => `${change.path}\n${change.diff}`).join('\n')
    return (
      seen?.isSettled ||
      this.#judgeAfresh(threadId, { calls, partOf: itemId, diff: seen?.use.diff ?? diff() }, signal)
    )
  }

  #elicit(params: Params<'mcpServer/elicitation/request'>, signal: AbortSignal) {
    const { threadId, serverName: server, message = 'Verify that it is you', url, mode } = params
    // Proof of who the person is cannot be typed.
    const schema = mode === 'openai/userVerification' ? mode : params.requestedSchema
    return this.#waitForPerson(threadId, () => elicit({ server, message, url, schema }, this.host, signal))
  }

  #approveMcpCall(
    { threadId, serverName, _meta }: Params<'mcpServer/elicitation/request'>,
    signal: AbortSignal,
  ) {
    if (!_meta) return false
    const calls = [{ tool: mcpName(serverName, _meta.tool_name), input: _meta.tool_params }]
    const seen = this.runs.findPassed((use) => isDeepStrictEqual(use.calls, calls))
    return seen?.isSettled || this.#judgeAfresh(threadId, { calls, partOf: seen?.use.id }, signal)
  }

  async #judgeAfresh(threadId: string, given: Omit<ToolUse, 'id'>, signal: AbortSignal, cliReason?: string) {
    const use = { ...given, id: randomUUID(), subagentId: this.threads.subagentId(threadId) }
    const { leftToCli } = await this.host.beforeTool(use)
    const decision = await this.host.approve(use, signal, cliReason ?? (leftToCli ? unreviewed : undefined))
    // Codex shows nothing for a request that is not part of a call, such as one for a host, so the refusal is shown
    // here.
    if (!decision.allowed && !use.partOf) this.runs.refused(threadId, use, decision.message)
    return decision.allowed
  }
}
