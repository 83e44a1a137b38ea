import { z } from 'zod'
import { approvalActions, type Ask } from '../chat/asks/asks'
import type { BranchComment } from '../chat/diffs/branch-comments'
import type { Todo, ToolOutcome, ToolRun, TurnEnd } from '../chat/reply/events'
import type { ToolFacts } from '../chat/reply/tool-facts'
import type { Linked } from '../chat/orchestration/tree'
import type { TicketNews } from '../map/review/ticket-status'
import { permissionModes, type ChatPermissions, type Grant } from '../permissions/types'
import type { RuleStop } from '../permissions/types'
import type { RunningCheck } from '../rules/passes'
import type { Receipt } from '../rules/receipt'
import { takes } from './call'
import { Id } from './project-calls'
import type { BranchWork } from './shipping-calls'
import type { WorktreeJobs } from './worktree-jobs'

export type ChatStatus = 'idle' | 'responding' | 'waiting_approval' | 'asked_question' | 'error'

/** A chat as lists show it. */
export interface ChatSummary extends Linked {
  id: string
  projectId: string
  /** From the project's root, or absolute if it lies elsewhere. */
  path: string
  /** Its title, else its file name. */
  name: string
  hasTitle: boolean
  /** A title made of its first message. */
  preview: string
  /** The id of the chat that it was forked from. */
  forkOf?: string
  agent: string
  status: ChatStatus
  unread: boolean
  /** US dollars. */
  cost: number
  /** Read and written in all its turns. */
  tokens?: number
  updatedAt: number
  pending?: PendingSend
  /** Of the approvals and questions that wait in it. */
  askIds: string[]
  /** The id of the ticket that it works on. */
  ticket?: string
  /** Only for a ticket's chat, or one in a tree. */
  changes?: ChatChanges
  /** Of its worktree or its pull request. It stays once that is merged. */
  branch?: string
  work?: BranchWork
  ticketNews?: TicketNews
}

/** What all of a chat's turns changed: the first files, each with the patches that hold its diffs. */
export interface ChatChanges {
  count: number
  files: (ChangedFile & { patches: string[] })[]
}

export interface PendingSend {
  at: number
  /** `scheduled` and `parked` send the draft, the second after a usage limit; `resume` leaves the draft alone. */
  kind: 'scheduled' | 'parked' | 'resume'
  /** An agent or another program changed the draft, so it goes out as plain text. */
  isAltered?: boolean
}

export interface QueuedMessage {
  id: string
  text: string
  /** The chat that sent it; absent for the person's own. */
  from?: string
  /** Handed to the running turn, which has not read it yet. */
  steering: boolean
  /** It goes out only when the person says so. */
  held?: boolean
}

export interface ModelChoice {
  id: string
  name: string
  efforts: string[]
  /** It answers when the chat names no model. */
  isDefault?: boolean
}

export interface RunningCall extends Pick<ToolFacts, 'about' | 'steps'> {
  id: string
  name: string
  argument: string
  inSubagent: boolean
  startedAt: number
  /** The end of what it has printed so far. */
  printed?: string
}

/** A file to look at, or the files that a name may mean. */
export type ViewedFile = { path: string; fromRoot: string; text: string } | { choices: string[] }

/** What an open chat's file does not hold. */
export interface ChatState extends ChatSummary {
  agents: { id: string; name: string }[]
  model?: string
  models: ModelChoice[]
  effort?: string
  /** Those that the chat's model takes. */
  efforts: string[]
  workingDir?: string
  inWorktree?: boolean
  worktreeJobs?: WorktreeJobs
  branchComments?: BranchComment[]
  /** The root of the tree that it works in, from which paths are shown. */
  tree?: string
  /** As they apply now. */
  permissions: ChatPermissions
  /** Remembered answers to approvals. */
  grants: (Grant & { inProject?: boolean })[]
  /** What the file or a settings file asks for beyond that, waiting for the person's word. */
  unconfirmed: string[]
  warnings: string[]
  asks: Ask[]
  queue: QueuedMessage[]
  /** The agent takes no message during a turn. */
  cannotSteer?: boolean
  running: RunningCall[]
  activity?: string
  checking?: RunningCheck
  todos: Todo[]
  context?: { used: number; window?: number }
  /** The chat has used tokens, and its agent does not say what they cost. */
  isCostUnknown?: boolean
  /** Who pays, once the CLI has said: "subscription", "extra usage", "ANTHROPIC_API_KEY". */
  payer?: string
  /** The bridge's, in which the chat's stamps are written. */
  timeZone?: string
  /** Of the reply that is being written. */
  openRecord?: TurnRecord
  /** Images that go with the next message. */
  images: string[]
  /** As `src/a.ts` or `src/a.ts:L10-L20`. */
  contextEntries?: string[]
  /** What a command is doing, such as "Summarising". */
  working?: string
  /** When the usage limit on record for this chat's agent ends. */
  limitResetsAt?: number
}

export interface ChangedFile {
  path: string
  change: 'added' | 'modified' | 'deleted' | 'renamed'
  from?: string
  /** Absent for a binary file, and where there is no diff. */
  lines?: { added: number; removed: number }
  /** Another chat was running commands in the same tree, so the change may be its. */
  uncertain?: boolean
  /** By git. */
  isIgnored?: boolean
  /** It is too large to have been copied, so it cannot be reverted. */
  isNotKept?: boolean
  /** From version 0.1: its permission bits before the turn, where they were seen. */
  permissions?: number
}

/** What the sidecar knows of one reply. */
export interface TurnRecord extends Pick<TurnEnd, 'outcome' | 'usage' | 'resumePoint'> {
  /** See `replyKeys`. */
  key: string
  endedAt: number
  sessionId?: string
  agent?: string
  model?: string
  effort?: string
  cost?: number
  images?: string[]
  compacted?: boolean
  /** Its session knew nothing of the replies above it. */
  beganAfresh?: boolean
  /** Which of the reply's tool calls failed, counted from 0. */
  failedTools: number[]
  /** By the same count. */
  toolFacts?: Record<number, ToolFacts>
  /** Those that a rule stopped. Absent in what 0.1.0 stored: see `ruleStopIn`. */
  stoppedTools?: Record<number, RuleStop>
  /** `snapshot` is from version 0.1. It names a git pack of the files, which lacks the ignored ones, as the patch does. */
  changes?: { files: ChangedFile[]; patch?: string; snapshot?: string }
  receipt?: Receipt
}

export interface ToolDetail extends ToolRun, ToolOutcome {
  /** What its subagent said and did. */
  steps: ({ text: string } | (ToolRun & ToolOutcome))[]
}

/** What a view should do after a command. */
export interface CommandResult {
  message?: string
  /** To show in a float or dialog. */
  markdown?: string
  openChat?: string
  openFile?: string
  /** What `openFile` holds, as Markdown, for a view that cannot open files. */
  preview?: string
  /** The command that takes this one back. It needs no chat. */
  undo?: { name: string; argument: string }
  openPermissions?: boolean
  openWorktree?: boolean
  /** The draft of a pull request, or of a push to the one that is open. */
  openPullRequest?: { title?: string }
  /** The chat's branch was merged, which finishes its ticket. */
  isMerged?: boolean
  /** The command needs one of these as its argument: ask, then run it again. */
  pick?: {
    title: string
    /** What to read before choosing. */
    about?: string
    /** Absent: the one that was just run. */
    command?: string
    options: { argument: string; label: string }[]
    /** Several may be chosen, and are joined by line breaks. This is the verb for doing so. */
    several?: string
  }
}

export interface SendResult extends CommandResult {
  /** Nothing was sent: ask this, then send again with the chosen id as `choice`. */
  confirm?: { question: string; choices: { id: string; label: string }[] }
}

export interface CommandInfo {
  name: string
  /** As a menu says it. */
  title: string
  argument?: string
  /** The argument is asked for first. */
  input?: { label: string; hint: string; submit: string; type?: 'date'; startsFrom?: 'title' }
}

export interface Completion {
  /** Replaces the typed text from `from` on. */
  insert: string
  from: number
  detail?: string
}

export const GrantFields = z.object({
  action: z.enum(['allow', 'deny']),
  tool: z.string(),
  subject: z.string(),
  isPrefix: z.boolean().optional(),
})

const chat = { id: Id }
const entries = z.array(z.string().max(10_000))

export const chatCalls = {
  'chats.list': takes(z.object({ projectId: Id })).returns<ChatSummary[]>(),
  /** How many chats the command `recover` can bring back. */
  'chats.lost': takes(z.object({ projectId: Id })).returns<number>(),
  /** A closed chat's file, for reading and searching offline. */
  'chats.read': takes(z.object(chat)).returns<{ text: string; updatedAt: number }>(),
  /** For the inbox, which shows many chats and opens none. */
  'chats.asks': takes(z.object(chat)).returns<Ask[]>(),
  'chats.create': takes(z.object({ projectId: Id })).returns<ChatSummary>(),
  /** The commands that need no open chat. */
  'chats.commands': takes(z.object({})).returns<CommandInfo[]>(),
  'chats.command': takes(
    z.object({ projectId: Id, name: z.string(), argument: z.string().default('') }),
  ).returns<CommandResult>(),
  /** Answered with a `chat.snapshot` event, then patches, until `chat.leave`. */
  'chat.watch': takes(z.object(chat)).returns(),
  'chat.leave': takes(z.object(chat)).returns(),
  'chat.markRead': takes(z.object(chat)).returns(),
  /** An edit of the draft from `base` to `text`, merged with any other. Returns once it is on disk. */
  'chat.draft': takes(z.object({ ...chat, base: z.string(), text: z.string() })).returns(),
  /** `base` is taken out of the draft. A `messageId` that was seen before sends nothing. */
  'chat.send': takes(
    z.object({
      ...chat,
      messageId: Id,
      base: z.string(),
      text: z.string(),
      steer: z.boolean().optional(),
      choice: z.string().optional(),
    }),
  ).returns<SendResult>(),
  'chat.received': takes(z.object({ ...chat, messageId: Id })).returns<boolean>(),
  'chat.stop': takes(z.object(chat)).returns(),
  'chat.warm': takes(z.object(chat)).returns(),
  'chat.answer': takes(
    z.object({
      ...chat,
      askId: Id,
      answer: z.union([
        z.object({
          action: z.enum(approvalActions),
          message: z.string().optional(),
          prefixes: z.array(z.string().max(4000)).max(10).optional(),
        }),
        z.object({ answers: z.array(z.string()) }),
      ]),
    }),
  ).returns(),
  /** With `held` it waits for the next such call. Without, an empty text takes it off the queue. */
  'chat.editQueued': takes(
    z.object({ ...chat, messageId: Id, text: z.string(), held: z.boolean().optional() }),
  ).returns(),
  'chat.steer': takes(z.object({ ...chat, messageId: Id })).returns(),
  /** `shown` is what the person saw, so that nothing that arrived since is confirmed with it. */
  'chat.confirm': takes(z.object({ ...chat, shown: entries, accept: z.boolean() })).returns(),
  'chat.setPermissions': takes(
    z.object({ ...chat, mode: z.enum(permissionModes), allow: entries, ask: entries, deny: entries }),
  ).returns(),
  'chat.revokeGrant': takes(z.object({ ...chat, grant: GrantFields })).returns(),
  'chat.commands': takes(z.object(chat)).returns<CommandInfo[]>(),
  'chat.command': takes(
    z.object({ ...chat, name: z.string(), argument: z.string().default('') }),
  ).returns<CommandResult>(),
  /** `typed` is the line up to the cursor. With its number in the file, frontmatter values are offered too. */
  'chat.complete': takes(z.object({ ...chat, typed: z.string(), line: z.number().int().optional() })).returns<
    Completion[]
  >(),
  'chat.tool': takes(z.object({ ...chat, turn: z.string(), index: z.number() })).returns<
    ToolDetail | undefined
  >(),
  'chat.file': takes(z.object({ ...chat, path: z.string().max(4096) })).returns<ViewedFile>(),
  'chat.attachImage': takes(z.object({ ...chat, dataUrl: z.string() })).returns(),
  'chat.removeImage': takes(z.object({ ...chat, name: z.string() })).returns(),
  'chat.image': takes(z.object({ ...chat, name: z.string() })).returns<string>(),
}

export interface ChatEvents {
  'chats.changed': ChatSummary
  'chats.removed': string
  /** A project's id. */
  'chats.filesCameOrWent': string
  'chat.snapshot': { id: string; text: string; state: ChatState; turns: TurnRecord[] }
  /** A CodeMirror change set, as JSON. */
  'chat.patch': { id: string; changes: unknown }
  'chat.state': ChatState
  'chat.turn': { id: string; turn: TurnRecord }
}
