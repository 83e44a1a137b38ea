import type { Chat } from '../../chats/chat'
import { hasDeliveries } from '../../chats/deliveries/deliveries'
import type { StoredChat } from '../../chats/storage/stored-chat'
import type { OrchestrationNeeds } from './needs'
import { setWatch, watchersOf, watchesOf } from './watches'

const cancelling = new WeakSet<StoredChat>()

/** Stops these chats and all that they wait for, so that nothing starts them again. Gives how many were at work. */
export async function cancel(
  { chats, turns, deliveries }: OrchestrationNeeds,
  chosen: StoredChat[],
): Promise<number> {
  const all = new Set(chosen)
  for (const stored of all)
    for (const worker of watchesOf(stored).flatMap(({ id }) => chats.library.withId(id) ?? []))
      all.add(worker)
  const atWork = [...all].filter((stored) => chats.ifOpen(stored.id)?.turn || hasDeliveries(stored))
  for (const stored of all) {
    cancelling.add(stored)
    for (const watcher of watchersOf(chats, stored.id)) setWatch(watcher, stored.id, undefined)
    deliveries.drop(stored)
  }
  await Promise.allSettled(
    [...all].flatMap(({ id }) => chats.ifOpen(id) ?? []).map((chat) => turns.stop(chat)),
  )
  for (const stored of all) cancelling.delete(stored)
  return atWork.length
}

export function refuseIfCancelled(chat: Chat): void {
  if (cancelling.has(chat.stored)) throw new Error(`The user is stopping ${chat.shownPath}.`)
}
