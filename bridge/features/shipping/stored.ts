import { z } from 'zod'
import { BranchWork } from '#core/protocol/shipping-calls'
import { StoredChat } from '../../chats/storage/stored-chat'

const Branch = z.object({
  name: z.string(),
  /** From the project's root. */
  tree: z.string(),
  work: BranchWork,
  /** The ref that it is measured against, once it has been pushed. */
  remoteBase: z.string().optional(),
  /**
   * Git's ids when it was last measured: the commit where it left its base, its last commit, and the tree of its
   * files.
   */
  seen: z.object({ before: z.string(), head: z.string(), after: z.string() }).optional(),
  /** The files that it changes, up to a limit, to warn of overlaps with other branches. */
  paths: z.array(z.string()).default([]),
  /** The git tree that was last pushed from here, and the ref that follows the remote's branch. */
  pushed: z.object({ tree: z.string(), ref: z.string() }).optional(),
  /** The pull request's comments and failed checks that the agent has been given. */
  given: z.array(z.string()).default([]),
  /** See `refsStamp`. */
  stamp: z.string().optional(),
})
export type Branch = z.output<typeof Branch>

export const shippingOf = StoredChat.slice({
  branch: Branch.optional(),
  /** The ticket that its turns have worked on. */
  workedOn: z.string().optional(),
})
