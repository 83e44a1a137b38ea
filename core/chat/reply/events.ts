import type { RuleStop } from '../../permissions/types'

export interface Todo {
  /** What the CLI calls it, if it changes them one at a time. */
  id?: string
  text: string
  status: 'pending' | 'in_progress' | 'completed'
}

/** A tool call, in Claude's tool names and input fields. */
export interface ToolRun {
  id: string
  /** The call that started the subagent which made this one. */
  parentId?: string
  name: string
  input: Record<string, unknown>
}

export interface ToolOutcome {
  output: string
  isError: boolean
  /** Why it was not allowed to run, in words for the person. */
  denial?: string
  exitCode?: number
  /** What it made or showed. A backend gives data URLs, for which the chat puts the names of its copies. */
  images?: string[]
  /** The hunks that it changed in its file, if the CLI says. */
  diff?: string
  /** Set by the chat, not by a backend, if a rule kept the call from running. */
  stop?: RuleStop
  /** Set if the call started a subagent that can be continued. */
  subagent?: { id: string; type: string }
}

/** Tokens of one turn. */
export interface Usage {
  /** The largest prompt of the main conversation. */
  context: number
  contextWindow?: number
  requests: number
  subagentRequests: number
  cacheRead: number
  /** Input that did not come from the cache. */
  fresh: number
  output: number
  /** The turn's first request: its whole prompt, and how much of that was written to the cache. */
  firstPrompt?: { size: number; written: number }
  /** What the session offers the model, which makes up most of its first prompt. */
  loaded?: { tools: number; mcpServers: number }
  /** US dollars, if the CLI says. */
  cost?: number
}

export interface TurnEnd {
  outcome: 'done' | 'stopped' | 'failed'
  /** Says what happened and what to do. */
  error?: string
  /** The CLI no longer has the session that it was asked to resume. */
  sessionLost?: boolean
  /** A usage limit refused the turn. The time is in Unix seconds. */
  limit?: { resetsAt?: number; type?: string }
  usage?: Usage
  /** The CLI's name for this point in the conversation, to fork from it later. */
  resumePoint?: string
}

/** All that a backend tells the rest of Vibeward. */
export type AgentEvent =
  | { type: 'session'; id: string }
  /** The CLI began a turn that nobody sent, as when a background subagent finishes. */
  | { type: 'unprompted' }
  /** A message sent during the turn has reached the model. */
  | { type: 'steered'; promptId: string }
  /** `block` names the stretch that it is part of, if the CLI may take that back. */
  | { type: 'text' | 'thinking'; text: string; block?: string }
  /** The CLI dropped these from the conversation, as when it tries a broken response again. */
  | { type: 'retracted'; blocks: string[] }
  | { type: 'block-end' }
  | ({ type: 'tool-start' } & ToolRun)
  /** `useId` is the id under which it was judged, where one use is shown as several calls. */
  | ({ type: 'tool-end'; id: string; useId?: string } & ToolOutcome)
  /** More of what a running command has printed. It may leave gaps. */
  | { type: 'tool-output'; id: string; text: string }
  | { type: 'subagent-text'; parentId: string; text: string }
  | { type: 'todos'; todos: Todo[] }
  /** The agent put itself in plan mode. */
  | { type: 'planning' }
  | { type: 'compacted' }
  | { type: 'subagent-compacted'; subagentId: string }
  /** The tools of one response have all answered, so whatever the agent does next is written with those answers. */
  | { type: 'tools-answered'; subagentId?: string }
  /** The CLI gave the model a file of instructions by itself: at the start, or for a file that was touched. */
  | { type: 'instructions'; path: string; atStart: boolean; subagentId?: string }
  /** From a CLI that cannot say it with a turn's usage. */
  | { type: 'context-window'; size: number }
  /** Who pays for the session's requests now, such as "subscription" or "API key". */
  | { type: 'payer'; payer: string | undefined }
  /** A passing state, such as a retry. It is shown and not kept. */
  | { type: 'activity'; text: string }
  /** Something the person should know. It is written into the reply. */
  | { type: 'notice'; text: string }
  | ({ type: 'turn-end' } & TurnEnd)
