import { z } from 'zod'
import { takes } from './call'
import { Id } from './project-calls'

export const contextCalls = {
  /** `text` stands in for lines that were never saved. Gives the entry's label. */
  'chat.addContext': takes(
    z.object({
      id: Id,
      path: z.string(),
      lines: z.object({ from: z.number(), to: z.number() }).optional(),
      text: z.string().optional(),
    }),
  ).returns<string>(),
}
