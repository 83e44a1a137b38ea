import { isSubagentId } from '#core/chat/chat-fields'
import type { Chat } from '../../chats/chat'
import { readHead } from '../../chats/storage/library'
import type { ChatCommand } from '../../chats/command'
import { createOffshoot } from '../../chats/offshoots'
import type { Needs } from '../../chats/kernel'
import { partsOfReplies } from '../../chats/transcript'

function subagentsIn({ file: { document } }: Chat): Map<string, string> {
  const subagents = partsOfReplies(document).flatMap((part) => (part.kind === 'tool' && part.subagent) || [])
  return new Map(subagents.filter(({ id }) => isSubagentId(id)).map(({ id, type }) => [id, type]))
}

export const subagentChat: ChatCommand<Needs<'chats'>> = {
  name: 'subagent-chat',
  menu: [{ title: 'Continue a subagent' }],
  run({ chat, chats }, chosen) {
    if (!chat.backend.supports.subagentChats)
      throw new Error(`${chat.backend.name} cannot continue a subagent in a chat of its own.`)
    const subagents = subagentsIn(chat)
    if (subagents.size === 0) throw new Error('This chat has not started a subagent.')
    if (chosen === '' && subagents.size > 1) {
      const options = [...subagents].map(([id, type], at) => ({
        argument: id,
        label: `${at + 1}. ${type} (${id})`,
      }))
      return { pick: { title: 'Continue a subagent', options } }
    }
    const [id] = chosen ? [chosen] : subagents.keys()
    if (!id || !subagents.has(id)) throw new Error(`This chat started no subagent ${chosen}.`)

    const { library } = chats
    const bound = library
      .chatsOf(chat.projectId)
      .find((stored) => readHead(library.pathOf(stored)).frontmatter.text('subagent_id') === id)
    if (bound) return { openChat: bound.id }

    const sharedSession = chat.field('session_id')
    if (!sharedSession)
      throw new Error('The session that held this subagent was given up, so it cannot go on.')
    const created = createOffshoot(chats, chat, {
      ending: (count) => `-agent-${id.slice(0, 8)}${count > 1 ? `-${count}` : ''}`,
      fields: { session_id: sharedSession, subagent_id: id },
      isSeparate: true,
    })
    return { openChat: created.id }
  },
}

/**
 * Tells the main agent to pass a message on to the subagent. It goes with each message, since changing the system
 * prompt would restart the shared process.
 */
export function relayInstruction({ subagentId: id }: Chat): string | undefined {
  return (
    id &&
    `The next message is for the subagent ${id}. Pass it on unchanged with SendMessage (to: "${id}"), then give the subagent's answer. Do not do the work yourself.`
  )
}
