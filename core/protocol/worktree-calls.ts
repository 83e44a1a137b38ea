import { z } from 'zod'
import type { PassResult } from '../rules/passes'
import { takes } from './call'
import type { ChangedFile } from './chat-calls'
import { Id } from './project-calls'

/** All that a worktree holds beyond its base, at one moment. */
export interface WorktreeReview {
  /** Its branch, else its folder's name. */
  name: string
  /** The branch that it would be merged into. */
  base: string
  /** Git trees: where it left the base, and its files as they are. Merging and discarding take `after` as what was seen. */
  before: string
  after: string
  files: (ChangedFile & { uncommitted: boolean })[]
  /** Its own commits that the base lacks, and the base's that it lacks. */
  commits: number
  behind: number
  isDirty: boolean
  /** A merge of the base into it is open. */
  isMerging: boolean
  /** Ignored files and inner repositories: removing the worktree deletes them for good. */
  unkept: string[]
}

/** What speaks for or against merging the tree of a review. */
export interface WorktreeStanding {
  conflicts: string[]
  /** How many rules with checks cover its files. */
  rules: number
  /** What the branch breaks that the base did not. At line 0, what could not be checked. */
  violations: { rule: string; path: string; line: number; message: string }[]
  checks: PassResult[]
  ticket?: { id: string; name: string; criteria: { text: string; done: boolean }[] }
}

const TreeId = z.string().regex(/^[\da-f]{40,64}$/)

/** The argument, as JSON, with which `worktree-merge` and `worktree-discard` act instead of asking. */
export const WorktreeDecision = z.object({
  seen: TreeId,
  /** The `unkept` that were shown. Absent, the worktree stays. */
  removing: z.array(z.string()).optional(),
  /** For committing what is uncommitted. Empty, it is drafted. */
  message: z.string().default(''),
  /** The objections that the person has seen and merges over. */
  despite: z.array(z.string()).default([]),
})

export type WorktreeDecision = z.output<typeof WorktreeDecision>

const trees = { before: TreeId, after: TreeId }
export const worktreeFile = { ...trees, path: z.string(), from: z.string().optional() }

export const worktreeCalls = {
  /** With `recent`, the last one that was taken will do. One is taken after each turn. */
  'chat.worktree': takes(z.object({ id: Id, recent: z.boolean().optional() })).returns<WorktreeReview>(),
  'chat.worktreeDiff': takes(z.object({ id: Id, ...worktreeFile })).returns<string>(),
  /** For the trees of a review. With `run`, the checks that are due are run first. */
  'chat.worktreeStanding': takes(
    z.object({ id: Id, ...trees, run: z.boolean().optional() }),
  ).returns<WorktreeStanding>(),
  /** A commit message for what is uncommitted. */
  'chat.worktreeMessage': takes(z.object({ id: Id, ...trees })).returns<string>(),
}
