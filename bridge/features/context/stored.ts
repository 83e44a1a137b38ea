import { z } from 'zod'
import { StoredChat } from '../../chats/storage/stored-chat'

export const contextOf = StoredChat.slice({
  context: z
    .array(
      z.object({
        path: z.string(),
        lines: z.object({ from: z.number(), to: z.number() }).optional(),
        text: z.string().optional(),
      }),
    )
    .default([]),
  /** What of the context that session has been given. */
  contextSeen: z.object({ sessionId: z.string(), digests: z.array(z.string()) }).optional(),
})
