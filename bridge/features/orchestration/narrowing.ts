import { isDeepStrictEqual } from 'node:util'
import { widenings } from '#core/permissions/widening'
import { log } from '../../base/log'
import type { Chat } from '../../chats/chat'
import type { Chats } from '../../chats/chats'
import { orchestrationOf } from './stored'

export const makerIdOf = ({ stored }: Chat) => orchestrationOf(stored).data.madeBy ?? ''

/** A chat's permissions, in the form in which its workers' are compared with them. */
export function limitsOf({ permissions, stored }: Chat) {
  return {
    permissions: permissions.forWorkers,
    refusals: stored.data.grants.filter(({ action }) => action === 'deny'),
  }
}

/** When a chat loses a permission, its workers lose it too: at once if they are open, else when they open. */
export function narrowWorkersWithMakers(chats: Chats): void {
  chats.on('opened', (chat) => {
    followMaker(chat, chats.ifOpen(makerIdOf(chat)))
    // Deferred: opening a maker while the bridge starts would mark its turn as over before it can be resumed.
    queueMicrotask(() => followMakers(chats, chat))
    // The `permissions` event also fires halfway through a change; `state` fires once it is whole.
    chat.on('state', () => {
      followMakers(chats, chat)
      for (const other of chats.opened) if (makerIdOf(other) === chat.id) followMaker(other, chat)
    })
  })
}

/** Opens the chats above a worker, since their files may have been narrowed while they were closed. */
export function followMakers(chats: Chats, worker: Chat): void {
  const stored = chats.library.withId(makerIdOf(worker))
  try {
    if (!stored || !chats.library.isThere(stored)) return
    const maker = chats.get(stored.id)
    followMakers(chats, maker)
    followMaker(worker, maker)
  } catch (error) {
    log(`The chat that made ${worker.shownPath} was not opened`, error)
  }
}

function followMaker(worker: Chat, maker: Chat | undefined): void {
  const { makerLimits: before, grants } = orchestrationOf(worker.stored).data
  const now = maker && limitsOf(maker)
  if (!before || !now || isDeepStrictEqual(before, now)) return
  if (widenings(before.permissions, now.permissions).length > 0) worker.permissions.narrowTo(now.permissions)
  const known = [...before.refusals, ...grants]
  const refusals = now.refusals.filter((refusal) => !known.some((each) => isDeepStrictEqual(each, refusal)))
  orchestrationOf(worker.stored).saveOrHold({ makerLimits: now, grants: [...grants, ...refusals] })
  worker.emit('permissions')
}
