import { isDeepStrictEqual } from 'node:util'
import { widenings } from '#core/permissions/widening'
import { log } from '../../base/log'
import type { Chat } from '../../chats/chat'
import type { Chats } from '../../chats/chats'

/** What a chat's workers are measured against. */
export function limitsOf({ powers, memory }: Chat) {
  return {
    permissions: powers.forWorkers,
    refusals: memory.data.grants.filter(({ action }) => action === 'deny'),
  }
}

/** Makes each narrowing of a chat narrow its workers too: at once if they are open, else when they open. */
export function narrowWorkersWithMakers(chats: Chats): void {
  chats.on('opened', (chat) => {
    followMaker(chat, chats.ifOpen(chat.memory.data.madeBy ?? ''))
    // A moment later, since a maker that is opened during the bridge's start would lose its cut turn.
    queueMicrotask(() => followMakers(chats, chat))
    // Not on `permissions`, which also tells of half a change.
    chat.on('state', () => {
      followMakers(chats, chat)
      for (const other of chats.opened) if (other.memory.data.madeBy === chat.id) followMaker(other, chat)
    })
  })
}

/** Opens the chats above a worker, since their files may have been narrowed while they were closed. */
export function followMakers(chats: Chats, worker: Chat): void {
  const memory = chats.library.withId(worker.memory.data.madeBy ?? '')
  try {
    if (!memory || !chats.library.isThere(memory)) return
    const maker = chats.get(memory.id)
    followMakers(chats, maker)
    followMaker(worker, maker)
  } catch (error) {
    log(`The chat that made ${worker.shownPath} was not opened`, error)
  }
}

function followMaker(worker: Chat, maker: Chat | undefined): void {
  const { makerLimits: before, grants } = worker.memory.data
  const now = maker && limitsOf(maker)
  if (!before || !now || isDeepStrictEqual(before, now)) return
  if (widenings(before.permissions, now.permissions).length > 0) worker.powers.narrowTo(now.permissions)
  const known = [...before.refusals, ...grants]
  const refusals = now.refusals.filter((refusal) => !known.some((each) => isDeepStrictEqual(each, refusal)))
  worker.memory.note({ makerLimits: now, grants: [...grants, ...refusals] })
  worker.emit('permissions')
  worker.changed()
}
