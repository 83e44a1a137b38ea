import { z } from 'zod'
import { Grants, Permissions, StoredChat } from '../../chats/storage/stored-chat'

/** Stored while a chat waits to be told that a worker has stopped. */
const Watch = z.object({
  id: z.string(),
  /** To name the worker by, should it be deleted. */
  path: z.string(),
  /** False while a new worker has had no message. */
  hasBegun: z.boolean(),
  hasReported: z.boolean().optional(),
  /** The id of the worker's ask that the watcher was last told of. */
  toldOf: z.string().optional(),
  /** Something that the worker's state no longer shows. `unheard` is a report that a limit refused. */
  happened: z.enum(['failed', 'resumed', 'cut', 'unheard']).optional(),
})
export type Watch = z.output<typeof Watch>

/** What one chat may do to another follows from this alone. The links in their files are for people to read. */
export const orchestrationOf = StoredChat.slice({
  /** The chat that made it as a worker, and how many such stand above it. */
  madeBy: z.string().optional(),
  depth: z.number().optional(),
  /** What its maker could do when it last looked, to tell when that narrows. */
  makerLimits: z.object({ permissions: Permissions, refusals: Grants }).optional(),
  /** Entries of its `delegated_scope` that hold only as far as its maker may use them unasked. */
  lentScope: z.array(z.string()).optional(),
  watches: z.array(Watch).optional(),
  /** The id of the latest message that its CLI is known to have got. */
  lastReceived: z.string().optional(),
  /** How many restarts in a row it went on after. */
  resumptions: z.number().optional(),
})
