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

/**
 * What one chat may do to another is decided from these fields alone. The links in chat files are only for people to
 * read.
 */
export const orchestrationOf = StoredChat.slice({
  /** The id of the chat that made this one as a worker. `depth` is 1 for a worker, 2 for its worker, and so on. */
  madeBy: z.string().optional(),
  depth: z.number().optional(),
  /** Its maker's permissions when they were last compared, to notice when the maker loses one. */
  makerLimits: z.object({ permissions: Permissions, refusals: Grants }).optional(),
  /**
   * The `delegated_scope` entries that the person never confirmed. They hold only while the maker may use them
   * unasked.
   */
  lentScope: z.array(z.string()).optional(),
  watches: z.array(Watch).optional(),
  /** The id of the latest message that its CLI is known to have got. */
  lastReceived: z.string().optional(),
  /** How many restarts in a row it went on after. */
  resumptions: z.number().optional(),
})
