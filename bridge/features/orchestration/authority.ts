import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { parseEntry } from '#core/permissions/entries'
import type { Grant } from '#core/permissions/types'
import { widenings } from '#core/permissions/widening'
import { workTreeOf } from '../../projects/locate'
import { isInside } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import { whileResponding } from '../../chats/turns/session-host'
import type { Services } from './ties'

/** Each way in which `other` may do more than `chat`, as a phrase such as "allows Bash". */
export function powersBeyond(services: Services, chat: Chat, other: Chat): string[] {
  const grants = (of: Chat, action: Grant['action'], lacking: Chat) =>
    of.memory.data.grants
      .filter((grant) => grant.action === action)
      .filter((grant) => !lacking.memory.data.grants.some((each) => isDeepStrictEqual(each, grant)))
      .map(({ tool, subject }) => `${tool}(${subject})`)
  // As confirmed, not as its file now says: an agent could narrow that for a moment.
  const { permissions, outsideFolder } = other.powers.pinned
  const isSameOutside = outsideFolder === undefined || outsideFolder === chat.powers.pinned.outsideFolder
  const wider = [
    ...(chat.powers.permissions.mode === 'bypassPermissions'
      ? widenings({ ...permissions, allow: [] }, { ...chat.powers.permissions, ask: [] })
      : widenings(permissions, chat.powers.permissions)),
    ...grants(chat, 'deny', other).map((call) => `no longer denies ${call}`),
    ...(isSameOutside ? [] : [`runs outside the project, in ${outsideFolder}`]),
  ]
  // What the person allowed a chat's own worker, they allowed for that chat's work.
  if (other.memory.data.madeBy === chat.id) return wider
  return [
    ...wider,
    ...grants(other, 'allow', chat).map((call) => `allows ${call}`),
    ...(isSameOutside ? powersOfFolder(services, chat, other.cwd) : []),
  ]
}

/** What running in a folder would add to a chat's permissions. */
export function powersOfFolder({ gate, settings }: Services, chat: Chat, folder: string): string[] {
  const { roots } = gate.placeOf(chat)
  if (roots.includes(folder)) return []
  if (!roots.some((root) => isInside(root, folder))) return [`works in ${folder}`]

  // A relative allowance also starts from the working directory, unless that is in a worktree.
  const tree = workTreeOf(folder)
  if (tree !== undefined && !isInside(tree, chat.project.path)) return []
  const lists = [chat.powers.permissions, ...(gate.inheritedBy(chat)?.lists ?? [])]
  const paths = [
    ...lists
      .flatMap(({ allow }) => allow.map((text) => parseEntry(text)))
      .flatMap((entry) => (entry.form === 'path' ? [entry.argument] : [])),
    ...settings.get('permissions.rules').flatMap((rule) => (rule.action === 'allow' && rule.paths) || []),
  ]
  return paths.filter((path) => !/^([/~]|\*\*)/.test(path)).map((path) => `allows ${path} within ${folder}`)
}

/** Puts to the person, as an approval in the chat, something that no list can allow. Throws unless they agree. */
export async function askPerson(
  { gate }: Services,
  chat: Chat,
  tool: string,
  input: Record<string, string>,
  reason: string,
): Promise<void> {
  const use = { id: randomUUID(), calls: [{ tool, input }] }
  const decision = await whileResponding(chat, (signal) => gate.approve(chat, use, signal, reason))
  if (!decision.allowed) throw new Error(`${reason} ${decision.message}`)
}
