import type { Question } from '#core/chat/asks/asks'
import type { AgentEvent, Todo } from '#core/chat/reply/events'
import type { Sandbox } from '#core/permissions/sandbox'
import type { AgentFiles, PermissionMode, ToolCall, Judgement } from '#core/permissions/types'
import type { ModelChoice } from '#core/protocol/chat-calls'
import type { Settings, SettingKey } from '#core/protocol/settings'
import type { ToolServer } from '../mcp/tool'
import type { Environment } from '../projects/environments'
import type { History, HistoryPlace } from './history'
import type { Requirement } from './versions'

export interface SettingsReader {
  get<Key extends SettingKey>(key: Key, projectId?: string): Settings[Key]
}

/** All that a process is started with. When any of it changes, the process is replaced once it is idle. */
export interface Launch {
  executable: string
  dataFolder: string
  projectRoot: string
  cwd: string
  environment: Environment
  /** Added to the CLI's system prompt. */
  instructions: string
  /** Folders in Claude's plugin layout. */
  plugins: string[]
  /** The one that comes with Vibeward, whose skills say by their names when to use them. */
  ownPlugin?: string
  /** Changes when something in them does, since a CLI reads them only as it starts. */
  pluginsStamp?: string
  /** Those of the backend's `unseenTools` that the chat may use unasked. The others are turned off. */
  allowedUnseen: string[]
  /** False when even a read-only command would be refused or asked about. */
  canSearchByShell: boolean
  /** If set, commands run in the CLI's sandbox with these bounds, and their calls say `inSandbox`. */
  sandbox?: Sandbox
  /** Whatever else the backend starts its CLI with; see `Backend.launchOptions`. */
  options: Record<string, unknown>
}

export type CliInFolder = Pick<Launch, 'executable' | 'cwd' | 'environment'>

export interface Resume {
  sessionId: string
  /** Continue in a new session, from `at` or else from the end, and leave this one as it is. */
  fork?: { at?: string }
  /** The to-do list when the session last ran. */
  todos?: Todo[]
}

export interface TurnSettings {
  /** Absent leaves it to the CLI. */
  model?: string
  effort?: string
  mode: PermissionMode
  /** The chat's `Read(...)` denials, for a CLI that can keep those files out of its searches too. */
  unreadable: string[]
}

export interface Prompt {
  id: string
  text: string
  /** False for text that a chat or Vibeward wrote: the CLI must not act on `@path` or `/command` in it. */
  typed: boolean
  /**
   * Reaches the model ahead of the text, and is not part of the transcript. It is worked out when first read, so
   * read it only after the `instructions` events of the session's start.
   */
  readonly context: string[]
  imagePaths: string[]
}

/** One use of a tool. A patch of several files is one use and several calls. */
export interface ToolUse {
  id: string
  calls: ToolCall[]
  /** Where it runs, if that may not be where the session started: a shell keeps its `cd`. */
  cwd?: string
  /** What it would change, if the backend knows better than its calls say. */
  diff?: string
  /** What allowing it means beyond what is shown, where the CLI cannot be held to less. */
  caveat?: string
  /** The id of the use for which the CLI asks this second question. */
  partOf?: string
  /** Set inside a subagent, which has seen none of the main conversation. */
  subagentId?: string
  /** What it printed, once it has run. */
  output?: string
  /** It has its result, but the CLI has left it running, as Claude does with a command that takes too long. */
  isInBackground?: boolean
}

export interface UseJudgement extends Judgement {
  /** For the model, along with the tool's result or its denial. */
  context?: string
  /** Allowed only because auto mode trusts the CLI's own review. Where that is not made, ask. */
  leftToCli?: boolean
  /** The calls that were judged, and must run, instead of the use's own. Only a write's content differs. */
  replacedBy?: ToolCall[]
}

/** `message` is for the model. `denial` says the same to the person, where that takes other words. */
export type Decision = { allowed: true } | { allowed: false; message: string; denial?: string }

/** The chat's side of a session. A signal aborts when the CLI no longer wants the answer. */
export interface SessionHost {
  toolServers: ToolServer[]
  event(event: AgentEvent): void
  /** Before every tool use. Never asks the person, and never rejects. */
  beforeTool(use: ToolUse): Promise<UseJudgement>
  /** When the CLI wants an approval: judges again, and asks the person if need be or if the CLI gives its own reason. */
  approve(use: ToolUse, signal: AbortSignal, cliReason?: string): Promise<Decision>
  /** Gives text for the model's next request, if there is any. */
  afterTool(use: ToolUse): Promise<string | undefined>
  /** One answer per question; undefined if the person gave none. */
  askQuestions(questions: Question[], signal: AbortSignal): Promise<string[] | undefined>
  approvePlan(plan: string, signal: AbortSignal): Promise<Decision>
  /** A line to or from the CLI, for `g:vibing_debug_stream`. */
  trace(line: string): void
}

export interface Catalog {
  models: ModelChoice[]
  /** The CLI's own slash commands and skills. */
  commands: { name: string; description: string }[]
  subagents: string[]
}

/** A warm CLI process on one conversation. Every `send` is answered by exactly one `turn-end`, whatever happens. */
export interface AgentSession {
  readonly pid: number | undefined
  /** Also true between turns, while a background subagent or command runs. */
  readonly busy: boolean
  /** A subagent or command outlives its turn. */
  readonly hasBackgroundWork: boolean
  /** The prompts that the CLI will send itself later, as for `/loop`, if it is still running then. */
  readonly wakeUps?: string[]
  /** The calls whose subagents are still working. */
  readonly subagents: string[]
  readonly catalog: Promise<Catalog>
  readonly ended: Promise<void>
  send(prompt: Prompt, settings: TurnSettings): void
  /** Adds to the running turn. A `steered` event follows, unless the turn ends first. */
  steer(prompt: Prompt): void
  /** Takes effect at once, also during a turn. */
  setMode(mode: PermissionMode): void
  /** Ends the turn, background subagents, and the processes that tools started. */
  interrupt(): void
  end(): Promise<void>
}

export interface OneShot extends CliInFolder {
  model?: string
  effort: string
  instructions: string
  text: string
  signal?: AbortSignal
}

export interface Backend extends Requirement {
  /** Its name in chats and settings, and the command that is looked for on PATH. */
  id: string
  /** Protected in every agent's chats. */
  files: AgentFiles
  supports: {
    /** `agent.env` and a chat's `env`. */
    chatEnvironment: boolean
    /** Compacts by itself at `auto_compact.at`, so no `/compact` turn is needed. */
    ownAutoCompact: boolean
    /** A subagent can be continued in a chat of its own. */
    subagentChats: boolean
    /** A message can join a running turn. */
    steering: boolean
    /** It says what a turn cost. */
    cost: boolean
    /** Where a session can be copied. Elsewhere, a fork or a rewind starts from the transcript. */
    forks: 'anywhere' | 'at its end' | 'nowhere'
    /** It honours a judgement's `replacedBy`, so a held write can be confirmed without being typed again. */
    replacedWrites?: boolean
    /** It looks a server's `onDemand` tools up. Without this, each request carries them all. */
    toolLookup: boolean
  }
  /** Without one, the Sandboxed mode is refused. */
  sandbox?: {
    /** What to install or allow, if it cannot start here. */
    problem(cli: CliInFolder): Promise<string | undefined>
    /** `sandbox` in the person's Claude settings is about this one. */
    followsClaudeSettings?: boolean
  }
  /** Tools whose calls the CLI does not show us in time to judge them. */
  unseenTools: string[]
  /** Offered until a session has listed its own. */
  usualModels: ModelChoice[]
  /** False for another backend's model name, which is then not passed on. */
  takesModel(model: string): boolean
  /** The model decides who gets the text, so the CLI's default never stands in for one that was chosen. */
  hasManyProviders?: boolean
  /** Must be quick: it is compared before every turn. */
  launchOptions(settings: SettingsReader, projectRoot: string): Launch['options']
  /** The most bytes of context that reach the model whole with one tool call that runs. */
  longestToolContext: number
  /** The files of instructions that a CLI started in `cwd` will probably load when it reads in these folders. */
  filesLoadedOnRead?(cwd: string, folders: string[], settings: SettingsReader): string[]
  /** Where the CLI keeps files that its model is told to read or write. */
  ownFolders(launch: Launch): { readable: string[]; scratch: string[] }
  /** Where the CLI finds `NAME/SKILL.md`: from a project's root, and among the person's own files. */
  skillFolders(
    projectRoot: string,
    environment: Environment,
  ): { project: string[]; personal: { folder: string; plugin?: string }[] }
  /** A typed `/compact`, with or without a focus, compacts the conversation on every backend. */
  start(launch: Launch, resume: Resume | undefined, settings: TurnSettings, host: SessionHost): AgentSession
  /** One answer with no tools, plugins, project prompt or saved session: for titles and summaries. */
  answerOnce(request: OneShot): Promise<string>
  /** Throws, saying how to log in, unless the CLI has a login or a key. Calls no model. Gives who pays, if known. */
  checkLogin(place: CliInFolder): Promise<string | void>
  /** The conversations that the CLI has had in a project. */
  history(place: HistoryPlace): Promise<History>
}
