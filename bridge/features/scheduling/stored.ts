import { z } from 'zod'
import { StoredChat } from '../../chats/storage/stored-chat'

const Pending = z.object({
  kind: z.enum(['scheduled', 'parked', 'resume']),
  at: z.number(),
  messageId: z.string(),
  /** A digest of the draft as last seen, to tell if it changed while nobody watched. */
  draft: z.string(),
  isAltered: z.boolean().optional(),
  /** How often a usage limit has refused it, and how often it was resumed by itself. */
  rejections: z.number().optional(),
  resumes: z.number().optional(),
})
export type Pending = z.output<typeof Pending>

export const scheduleOf = StoredChat.slice({
  pending: Pending.optional(),
  /** Why the send that was waiting did not go out. */
  notSent: z.string().optional(),
})
