import type { ToolCall } from '#core/permissions/types'
import type { Environment } from '../../projects/environments'
import type { Backend, Launch } from '../backend'
import type { ServerEntry } from '../plugin-servers'
import type { Requirement } from '../versions'

// The protocol alone shows neither every call nor a way to say why one is refused.
// So an agent qualifies only if it loads a hook of ours, and its profile says how.

export type Arguments = Record<string, unknown>

/** A call in the agent's own words. */
export interface HookedCall {
  /** Absent where the hook is not told; the call is then known by its arguments. */
  id?: string
  /** The session or subagent that makes it. */
  agent?: string
  tool: string
  args: Arguments
}

export interface CallResult {
  output: string
  isError: boolean
  exitCode?: number
}

export interface RequestCounts {
  input: number
  output: number
  cacheRead: number
  cacheWrite: number
  cost?: number
}

/** What a profile's hook can tell the session, and ask of it. */
export interface Hooks {
  /** `servers` are the MCP servers that the agent has of its own. */
  checkIn(servers: string[]): void
  /** Settles once the agent has answered its first request. */
  started(): Promise<void>
  /** The call must wait for the answer. It then runs with `args` if there are any, unless it is refused. */
  before(call: HookedCall): Promise<{ refusal?: string; args?: Arguments }>
  /** Gives text to add to the result. */
  after(call: HookedCall, result: CallResult): Promise<string | undefined>
  /** The model is about to get the results of its calls. */
  answered(agent: string): void
  /** Gives what the person wants the summary to keep. */
  compacting(agent: string | undefined): string | undefined
  retrying(agent: string, cause: string, attempt: number): void
  counted(agent: string, counts: RequestCounts): void
  failed(agent: string, message: string, status: number | undefined): void
}

/** A call in the names that permissions and rules go by. */
export interface Reading {
  calls: ToolCall[]
  /** Where it runs, if not in the session's folder. */
  cwd?: string
  diff?: string
  /** Why it cannot run, for the model. */
  problem?: string
  /** What it must run with instead. */
  args?: Arguments
  /** Its arguments once its writes have the contents of these calls. */
  rewritten?(calls: ToolCall[]): Arguments
}

export type HookReply = { answer: unknown } | { error: string }

/** Listens in the setup's folder for the hook's messages, each a JSON text. Gives how to stop. */
export type HookChannel = (folder: string, ask: (json: string) => Promise<HookReply>) => Promise<() => void>

export interface Setup {
  launch: Launch
  /** Private to this process, and removed after it. */
  folder: string
  /** For the agent's own config: by the protocol, a server gets no time limit, and some agents drop it. */
  servers: Record<string, ServerEntry>
  /** Whether the person's own MCP servers are wanted. */
  userServers: boolean
  /** For one answer: no tools, no project prompt and no saved session. */
  isOneShot: boolean
}

export interface Start {
  args: string[]
  /** Laid over the launch's. Undefined clears a variable. */
  environment: Record<string, string | undefined>
  /** By path within the setup's folder. */
  files: Record<string, string>
  /** Where to run, if not in the launch's folder. */
  cwd?: string
}

export interface Profile
  extends
    Requirement,
    Pick<
      Backend,
      'id' | 'files' | 'takesModel' | 'hasManyProviders' | 'longestToolContext' | 'skillFolders'
    > {
  loginCommand: string
  /** What may have kept the hook from loading. */
  hookAdvice: string
  /**
   * A hook checks in while the session opens. For one that cannot, this is a command that the agent answers without
   * its model, and what the answer says if the hook is loaded.
   */
  rollCall?: { command: string; answer: RegExp }
  /** Where tokens are counted: by the hook for each request and with its cost, or as a running total at the end of each turn. */
  countsTokens: 'by hook' | 'in total'
  forks: 'at its end' | 'nowhere'
  /** Options of the session that are put back to these values. */
  fixedOptions?: Record<string, string>
  /** The prompt that compacts the conversation. */
  compactCommand(focus: string): string
  start(setup: Setup): Start
  hookChannel: HookChannel
  /** Answers one message from the hook. */
  hook(message: unknown, hooks: Hooks): Promise<unknown>
  /** The arguments of built-in tools that hold a path, or a list of them. */
  pathFields: string[]
  /** Undefined for a tool that is not built in. Its paths are absolute by then. */
  read(call: HookedCall, cwd: string): Reading | undefined
  /** What a call that succeeded shows the person. A file's lines begin with their number and a tab. */
  shownResult(call: HookedCall, output: string): string
  /** The MCP servers that the agent has of its own, where its hook cannot tell. */
  ownServers?(launch: Launch): string[]
  /** How a server's name starts the names of its tools. */
  toolPrefix(server: string): string
  /** For an agent that sends its own remarks, and its subagents' words, as if its model had said them. */
  remarkIn?(text: string): { kind: 'notice' | 'failure'; text: string } | undefined
  /** Why, if a call's error is the agent's own refusal and the protocol does not mark it so. */
  denialIn?: (error: string) => string | undefined
  /** Where it keeps files that its model is told to read or write. */
  ownFolders(environment: Environment): ReturnType<Backend['ownFolders']>
  /** Removes what a one-shot session has left. */
  forget?(sessionId: string, environment: Environment): void
}
