import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import type { ToolCall } from '#core/permissions/types'
import type { Decision, SessionHost, ToolUse } from '../backend'
import { currentText, diffOf } from '../file-text'
import { chatToolNames } from './chat-tools'
import type { CallResult, HookedCall, Hooks, Profile, Reading } from './profile'
import { withWholePaths } from './readings'
import type { ToolRuns } from './tool-runs'

const Todos = z.array(
  z.object({
    content: z.string(),
    status: z.enum(['pending', 'in_progress', 'completed']).catch('completed'),
  }),
)

const joined = (...texts: (string | undefined)[]) => texts.filter(Boolean).join('\n\n') || undefined

/** What the file holds now, for a use that writes one file. */
function textWrittenBy({ calls: [call, ...others] }: ToolUse): string | undefined {
  const path = others.length === 0 && ['Edit', 'Write'].includes(call?.tool ?? '') && call?.input.file_path
  return typeof path === 'string' ? currentText(path) : undefined
}

/** Holds an agent to permissions and rules. The hook judges each call and asks the person, as only it can say why. */
export class Gate {
  /** The names of the MCP servers whose tools may be called. */
  readonly servers = new Set<string>()

  constructor(
    private readonly profile: Profile,
    private readonly cwd: string,
    private readonly host: SessionHost,
    private readonly runs: ToolRuns,
  ) {}

  async before(call: HookedCall, signal: AbortSignal): ReturnType<Hooks['before']> {
    const id = await this.runs.identify(call)
    const stopped = { refusal: 'The turn was stopped.' }
    if (signal.aborted) return stopped
    const useOf = ({ calls, cwd, diff }: Reading): ToolUse => ({
      id,
      calls,
      cwd,
      diff,
      subagentId: call.agent,
    })
    let reading = this.#read(call)
    const judgement = await this.host.beforeTool(useOf(reading))
    if (judgement.replacedBy) reading = this.#replaced(call, reading, judgement.replacedBy)
    const use = useOf(reading)

    // A denial wins over a patch's problem, since that could reveal lines of a denied file.
    const refusal = judgement.action === 'deny' ? judgement.reason : reading.problem
    const unreviewed = judgement.leftToCli ? `${this.profile.name} has no reviewer for auto mode.` : undefined
    let decision: Decision = refusal ? { allowed: false, message: refusal } : { allowed: true }
    if (!refusal && (judgement.action === 'ask' || unreviewed))
      decision = await this.host.approve(use, signal, unreviewed)
    if (signal.aborted) return stopped
    if (!decision.allowed) {
      this.runs.showStart(use)
      this.runs.showEnd(id, { output: decision.message, isError: true })
      return { refusal: joined(decision.message, judgement.context) }
    }
    const before = textWrittenBy(use)
    this.runs.started({ call, use, args: reading.args, context: judgement.context, before })
    return { args: reading.args }
  }

  async after(call: HookedCall, result: CallResult): Promise<string | undefined> {
    const run = this.runs.take(call)
    if (!run) return undefined
    const { use, context, before } = run
    const after = textWrittenBy(use)
    const diff = before && after !== undefined && diffOf(before, after)
    const added = await this.host.afterTool({ ...use, output: result.output })
    this.runs.showEnd(
      use.id,
      result.isError
        ? result
        : { ...result, output: this.profile.shownResult(call, result.output), ...(diff && { diff }) },
    )
    const [first] = use.calls
    const todos = first?.tool === 'TodoWrite' && !call.agent && Todos.safeParse(first.input.todos).data
    if (todos)
      this.host.event({
        type: 'todos',
        todos: todos.map(({ content, status }) => ({ text: content, status })),
      })
    return joined(context, added)
  }

  #read(call: HookedCall): Reading {
    const args = withWholePaths(call.args, this.profile.pathFields, this.cwd)
    const reading = this.profile.read({ ...call, args }, this.cwd)
    if (!reading) return { calls: [{ tool: this.#nameOf(call.tool), input: call.args }] }
    return isDeepStrictEqual(args, call.args) ? reading : { args, ...reading }
  }

  /** Any other tool gets the agent's name in front, so that it cannot pass for a harmless one. */
  #nameOf(tool: string): string {
    const prefixOf = (server: string) => this.profile.toolPrefix(server)
    const [server] = [...this.servers]
      .filter((each) => tool.startsWith(prefixOf(each)))
      .sort((a, b) => b.length - a.length)
    if (server === undefined) return `${this.profile.id}_${tool}`
    const name = `mcp__${server}__${tool.slice(prefixOf(server).length)}`
    return chatToolNames.get(name) ?? name
  }

  /**
   * Puts the replacing calls into the agent's arguments, and reads those again to check that they are what was judged.
   */
  #replaced(call: HookedCall, reading: Reading, calls: ToolCall[]): Reading {
    const args = reading.rewritten?.(calls) ?? call.args
    const made = this.#read({ ...call, args })
    const mismatch = isDeepStrictEqual(made.calls, calls)
      ? undefined
      : 'The write could not be completed. Send it in full.'
    return { ...made, args, problem: made.problem ?? mismatch }
  }
}
