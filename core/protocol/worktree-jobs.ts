import { z } from 'zod'

const JobKind = z.enum(['setup', 'run'])
export type JobKind = z.output<typeof JobKind>
/** A set-up is `waiting` when it needs the person's word to begin. */
export type JobState = 'waiting' | 'running' | 'done' | 'failed' | 'stopped'

export interface ShownJob {
  state: JobState
  /** The end of it. */
  output: string
}

/** A command that the project's files suggest for `worktrees.setup` or `worktrees.run`. */
export interface CommandOffer {
  kind: JobKind
  command: string
  source: string
}

/** The argument, as JSON, of `worktree-offer`. It names the command, so that only what was seen is accepted. */
export const OfferAnswer = z.object({ kind: JobKind, command: z.string(), accept: z.boolean() })

export interface WorktreeJobs {
  setup?: ShownJob
  run?: ShownJob & { address?: string }
  offer?: CommandOffer
}
