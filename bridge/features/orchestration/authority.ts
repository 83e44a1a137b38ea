import { isDeepStrictEqual } from 'node:util'
import type { Grant } from '#core/permissions/types'
import { widenings } from '#core/permissions/widening'
import type { Chat } from '../../chats/chat'
import { gainedInFolder } from '../../chats/permissions/folder-gains'
import type { OrchestrationNeeds } from './needs'
import { orchestrationOf } from './stored'

/** Each way in which `other` may do more than `chat`, as a phrase such as "allows Bash". */
export function permissionsBeyond(needs: OrchestrationNeeds, chat: Chat, other: Chat): string[] {
  const grants = (of: Chat, action: Grant['action'], lacking: Chat) =>
    of.stored.data.grants
      .filter((grant) => grant.action === action)
      .filter((grant) => !lacking.stored.data.grants.some((each) => isDeepStrictEqual(each, grant)))
      .map(({ tool, subject }) => `${tool}(${subject})`)
  // The confirmed permissions count, not the file's: an agent could narrow the file just long enough to pass this
  // check.
  const { permissions, outsideFolder } = other.permissions.confirmed
  const isSameOutside =
    outsideFolder === undefined || outsideFolder === chat.permissions.confirmed.outsideFolder
  const wider = [
    ...(chat.permissions.current.mode === 'bypassPermissions'
      ? widenings({ ...permissions, allow: [] }, { ...chat.permissions.current, ask: [] })
      : widenings(permissions, chat.permissions.current)),
    ...grants(chat, 'deny', other).map((call) => `no longer denies ${call}`),
    ...(isSameOutside ? [] : [`runs outside the project, in ${outsideFolder}`]),
  ]
  // A grant to a chat's own worker was given for that chat's work, so it does not count as more.
  if (orchestrationOf(other.stored).data.madeBy === chat.id) return wider
  return [
    ...wider,
    ...grants(other, 'allow', chat).map((call) => `allows ${call}`),
    ...(isSameOutside ? gainedInFolder(needs, chat, other.cwd) : []),
  ]
}
