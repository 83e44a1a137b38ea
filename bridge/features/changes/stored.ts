import { z } from 'zod'
import { StoredChat } from '../../chats/storage/stored-chat'

const ChangedFile = z.object({
  path: z.string(),
  change: z.enum(['added', 'modified', 'deleted', 'renamed']),
  from: z.string().optional(),
  lines: z.object({ added: z.number(), removed: z.number() }).optional(),
  uncertain: z.boolean().optional(),
  patches: z.array(z.string()),
})

/** A line for the agent on what became of its changes. */
export const RevertNews = z.object({
  revert: z.string(),
  patch: z.string(),
  file: z.string().optional(),
  line: z.string(),
  /** The reply whose message carried it. */
  toldIn: z.string().optional(),
})
export type RevertNews = z.output<typeof RevertNews>

export const changesOf = StoredChat.slice({
  changes: z.object({ count: z.number(), files: z.array(ChangedFile) }).optional(),
  /** When it last changed its tree, or was merged. */
  movedAt: z.number().optional(),
  /** The spans of time whose turns were discarded with a worktree, and the ref that can restore each. */
  discarded: z.array(z.object({ ref: z.string(), from: z.number(), to: z.number() })).optional(),
  revertNews: z.array(RevertNews).optional(),
})
