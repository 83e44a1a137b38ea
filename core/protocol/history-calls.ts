import { z } from 'zod'
import { takes } from './call'
import { Id } from './project-calls'

/** A conversation that an agent's CLI had in the project, outside Vibeward. */
export interface PastChat {
  key: string
  /** As people call it: "Claude Code". */
  agent: string
  title: string
  updatedAt: number
}

export interface Unreadable {
  /** A transcript's path, a conversation's title or an agent's name. */
  what: string
  problem: string
}

export interface HistoryOffer {
  /** Newest first. */
  conversations: PastChat[]
  /** How many more are chats already. */
  importedBefore: number
  unreadable: Unreadable[]
}

export interface HistoryOutcome {
  chatIds: string[]
  unreadable: Unreadable[]
  /** Says how many came in, and whether it was cancelled. */
  message: string
}

export interface HistoryProgress {
  done: number
  total: number
}

const project = { projectId: Id }

export const historyCalls = {
  'history.list': takes(z.object(project)).returns<HistoryOffer>(),
  'history.import': takes(z.object({ ...project, keys: z.array(z.string()) })).returns<HistoryOutcome>(),
  /** What has come in by then stays. */
  /** False if no import was running. */
  'history.cancel': takes(z.object(project)).returns<boolean>(),
}

export interface HistoryEvents {
  historyProgress: HistoryProgress
}
