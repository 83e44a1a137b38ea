import { z } from 'zod'
import { takes } from './call'
import { Id } from './project-calls'

export const lineRange = z.object({ from: z.number(), to: z.number() })
/** `text` stands in for lines that were never saved. */
export const contextEntry = { path: z.string(), lines: lineRange.optional(), text: z.string().optional() }

export const contextCalls = {
  /** Gives the entry's label. */
  'chat.addContext': takes(z.object({ id: Id, ...contextEntry })).returns<string>(),
}
