import { z } from 'zod'
import { scopeLevels } from '../map/choices'
import { Check, RecordId } from '../map/records'
import type { CountedDraft } from '../rules/drafts/draft'
import type { Clipping } from '../rules/origin'
import type { StaleNodes } from '../rules/staleness'
import type { RuleUsage } from '../rules/usage'
import { takes } from './call'
import { Id } from './project-calls'

/** What one check finds in the working tree now. */
export interface CheckPreview {
  /** How many files it applies to. */
  covered: number
  violations: number
  files: number
  examples: { path: string; line: number; text: string }[]
  problem?: string
  /** A sentence on the source files that it applies to and cannot read. */
  unread?: string
}

export const ruleCalls = {
  /** The check need not be saved. A tab's next preview in the same `slot` cancels this one, which gives null. */
  'rules.preview': takes(
    z.object({
      projectId: Id,
      nodeId: RecordId,
      scopeLevel: z.enum(scopeLevels),
      /** The rule's mappings, as they are typed. */
      globs: z.array(z.string()),
      check: Check,
      slot: z.number(),
    }),
  ).returns<CheckPreview | null>(),
  /** Less those that the map has already. */
  'rules.draft': takes(z.object({ projectId: Id })).returns<CountedDraft[]>(),
  /** The person has read these `passes` commands, and lets them run. */
  'rules.acceptCommands': takes(z.object({ projectId: Id, commands: z.array(z.string()) })).returns(),
  'rules.staleNodes': takes(z.object({ projectId: Id })).returns<StaleNodes>(),
  /** By rule id. A rule that has done nothing is left out. */
  'rules.usage': takes(z.object({ projectId: Id })).returns<Record<string, RuleUsage>>(),
  /** Text that was picked out in Neovim. */
  'rules.clipping': takes(z.object({ id: Id })).returns<Clipping>(),
}

export const localRuleCalls = {
  /** `vibeward mcp` has left a proposal for Review. */
  proposed: takes(z.object({ projectId: Id })).returns(),
}

export interface RuleEvents {
  staleNodesChanged: { projectId: string }
}
