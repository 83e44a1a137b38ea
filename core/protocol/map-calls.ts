import { z } from 'zod'
import { MapRecord } from '../map/records'
import type { SyncReply } from '../map/sync/messages'
import { takes } from './call'
import { Id } from './project-calls'

const count = z.number().int().min(0)

const NumberedEdit = z
  .object({ n: count, base: MapRecord.optional(), next: MapRecord.optional() })
  .refine(
    ({ base, next }) => (base && next ? base.id === next.id : base || next),
    'An edit is of one record.',
  )

export const mapCalls = {
  /** The only way to change a spec map. */
  'map.sync': takes(
    z.object({
      projectId: Id,
      writer: z.string().regex(/^w\w{1,40}$/),
      cursor: z.object({ epoch: z.string().regex(/^(e\w{1,40})?$/), seen: count, taken: count }),
      edits: z.array(NumberedEdit),
      hasMore: z.boolean().optional(),
    }),
  ).returns<SyncReply>(),
  'map.matchFiles': takes(z.object({ projectId: Id, glob: z.string().max(1000) })).returns<{
    count: number
    examples: string[]
  }>(),
}

export interface MapEvents {
  mapChanged: { projectId: string; writer: string }
}
