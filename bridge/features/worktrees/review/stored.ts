import { z } from 'zod'
import type { BranchComment } from '#core/chat/diffs/branch-comments'
import { StoredChat } from '../../../chats/storage/stored-chat'

const Comment: z.ZodType<BranchComment> = z.object({
  id: z.string(),
  file: z.string(),
  line: z.number().optional(),
  isOld: z.boolean().optional(),
  text: z.string(),
  message: z.string(),
  by: z.string().optional(),
})

export const branchReviewOf = StoredChat.slice({
  branchComments: z.array(Comment).optional(),
  /** The id of the chat whose branch this one reviews, and which gets its findings. */
  reviews: z.string().optional(),
  /** Its agent was asked to resolve a merge, which is committed once no marker is left. */
  isResolving: z.boolean().optional(),
})
