import { isDeepStrictEqual } from 'node:util'
import type { Chats } from '../../chats/chats'
import type { StoredChat } from '../../chats/storage/stored-chat'
import { orchestrationOf, type Watch } from './stored'

export const watchesOf = (watcher: StoredChat) => orchestrationOf(watcher).data.watches ?? []

export const awaitsWorkers = (watcher: StoredChat) => watchesOf(watcher).some(({ hasBegun }) => hasBegun)

export function watchOf(watcher: StoredChat, workerId: string): Watch | undefined {
  return watchesOf(watcher).find(({ id }) => id === workerId)
}

export function watchersOf({ library }: Chats, workerId: string): StoredChat[] {
  return library.all().filter((stored) => watchOf(stored, workerId))
}

/** Replaces the watch on a worker or, given undefined, ends it. */
export function setWatch(
  watcher: StoredChat,
  workerId: string,
  watch: Watch | undefined,
  how: 'save' | 'saveOrHold' = 'saveOrHold',
): void {
  const others = watchesOf(watcher).filter(({ id }) => id !== workerId)
  orchestrationOf(watcher)[how]({ watches: watch ? [...others, watch] : others })
}

/** Leaves a chat that does not watch the worker as it is. */
export function amendWatch(watcher: StoredChat, workerId: string, changes: Partial<Watch>): void {
  const watch = watchOf(watcher, workerId)
  if (watch && !isDeepStrictEqual(watch, { ...watch, ...changes }))
    setWatch(watcher, workerId, { ...watch, ...changes })
}
