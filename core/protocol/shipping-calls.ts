import { z } from 'zod'
import { takes } from './call'
import { Id } from './project-calls'

/** How a set of checks stands: the worst of them. */
export const CheckState = z.enum(['passed', 'failed', 'pending'])
export type CheckState = z.output<typeof CheckState>

export const PullRequest = z.object({
  number: z.number(),
  url: z.url({ protocol: /^https?$/ }),
  state: z.enum(['open', 'draft', 'merged', 'closed']),
  ci: CheckState.optional(),
  decision: z.enum(['approved', 'changes requested']).optional(),
  /** Those that the agent has not been given. */
  failedChecks: z.number(),
  comments: z.number(),
  /** Why the last look at it failed. */
  problem: z.string().optional(),
})
export type PullRequest = z.output<typeof PullRequest>

/** A chat's branch, as it was last seen. */
export const BranchWork = z.object({
  base: z.string().optional(),
  files: z.number(),
  added: z.number(),
  removed: z.number(),
  /** The rules' own, static and `passes` alike. */
  checks: CheckState.optional(),
  pullRequest: PullRequest.optional(),
  /** The forge's page for opening one, where `gh` could not. */
  link: z.url({ protocol: /^https?$/ }).optional(),
  /** Its files differ from what was last pushed. */
  isUnpushed: z.boolean().optional(),
  merge: z.object({ commit: z.string(), at: z.number() }).optional(),
})

export interface BranchWork extends z.output<typeof BranchWork> {
  /** Other unmerged branches that change some of its files, with the first of those. */
  overlaps?: { branch: string; paths: string[]; count: number }[]
}

/** What would leave the machine, and the words for it. */
export interface PullRequestDraft {
  branch: string
  base: string
  /** The remote's name and address. */
  destination: string
  /** Stands for the files, the commits and the destination. */
  seen: string
  title: string
  body: string
  /** The subjects of the commits that the remote lacks. */
  commits: string[]
  /** These would be committed, under the title. */
  uncommitted: string[]
  objections: string[]
  /** The number of the open one, which is only pushed to. */
  existing?: number
}

/** The argument, as JSON, with which `pull-request` acts. */
export const PullRequestDecision = z.object({
  seen: z.string(),
  title: z.string(),
  body: z.string(),
  isDraft: z.boolean().optional(),
  /** The objections that the person has seen and pushes over. */
  despite: z.array(z.string()).default([]),
})
export type PullRequestDecision = z.output<typeof PullRequestDecision>

export const shippingCalls = {
  /** Runs the checks that are due. Nothing is sent to the remote. */
  'chat.pullRequestDraft': takes(z.object({ id: Id })).returns<PullRequestDraft>(),
}
