import { z } from 'zod'
import { nodeTypes, scopeLevels } from './choices'
import { RecordId } from './records'

export const NodeDraft = z.object({
  id: RecordId,
  name: z.string(),
  type: z.enum(nodeTypes),
  scopeLevel: z.enum(scopeLevels),
  scopeName: z.string(),
  content: z.string(),
})
export type NodeDraft = z.infer<typeof NodeDraft>

export interface Suggestion {
  content: string
  why: string
  /** Unified, from the draft to `content`. Empty if they are the same. */
  diff: string
}
