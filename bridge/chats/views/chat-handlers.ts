import { statSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { Frontmatter } from '#core/chat/frontmatter'
import type { chatCalls } from '#core/protocol/chat-calls'
import { limits, refuseOver } from '#core/protocol/limits'
import type { Connection, Handlers } from '../../base/connection'
import type { Chat } from '../chat'
import type { Needs } from '../kernel'
import { confirm, stateOf, type StateNeeds } from './chat-state'
import { complete, type CompletionNeeds } from './completion'
import { refuseMalformed } from '../chat-permissions'
import { longestFrontmatter, readChat } from '../storage/chat-bytes'
import type { Edit } from '../storage/chat-file'
import { wasReceived } from '../messages'
import { editQueued, send, type SendNeeds } from './sending'
import { viewFile } from './viewed-file'

/** What a view of a chat needs, in the app or in Neovim. */
export type ViewNeeds = StateNeeds & SendNeeds & CompletionNeeds & Needs<'copies'>

/** The app's way into the chats. */
export function chatHandlers(needs: ViewNeeds): Handlers<typeof chatCalls> {
  const { chats, turns, commands } = needs
  const watching = new WeakMap<Connection, Map<string, () => void>>()

  function leave(id: string, connection: Connection): void {
    watching.get(connection)?.get(id)?.()
    watching.get(connection)?.delete(id)
  }

  return {
    'chats.list': ({ projectId }) => chats.list(projectId),
    'chats.lost': ({ projectId }) => needs.copies.lostIn(projectId).length,
    'chats.asks': ({ id }) => chats.ifOpen(id)?.asks.all ?? [],
    'chats.create': ({ projectId }) => chats.summarize(chats.create(projectId).stored),
    'chats.read': ({ id }) => {
      const stored = chats.library.find(id)
      if (!stored) throw new Error('There is no such chat.')
      const path = chats.library.pathOf(stored)
      return { updatedAt: Math.trunc(statSync(path).mtimeMs), text: withoutVariables(readChat(path).text) }
    },

    'chat.watch': ({ id }, connection) => {
      leave(id, connection)
      const watched = watching.get(connection) ?? new Map<string, () => void>()
      watching.set(connection, watched.set(id, watch(chats.get(id), connection, needs)))
    },
    'chat.leave': ({ id }, connection) => leave(id, connection),
    'chat.markRead': ({ id }) => chats.get(id).stored.save({ unread: false }),

    'chat.draft': ({ id, base, text }) => {
      const chat = chats.get(id)
      refuseOver(limits.messageBytes, Buffer.byteLength(text), 'This message')
      chat.editDraft(base, text)
      if (text.trim() !== '') turns.warm(chat)
      return chat.file.save()
    },
    'chat.send': ({ id, ...message }) => send(chats.get(id), message, needs),
    'chat.received': ({ id, messageId }) => {
      const chat = chats.get(id)
      return chat.inOrder(() => wasReceived(chat, messageId))
    },
    'chat.stop': ({ id }) => turns.stop(chats.get(id)),
    'chat.warm': ({ id }) => turns.warm(chats.get(id)),
    'chat.answer': ({ id, askId, answer }) => chats.get(id).asks.answer(askId, answer),
    'chat.steer': ({ id, messageId }) => turns.steer(chats.get(id), messageId),
    'chat.editQueued': ({ id, ...edit }) => editQueued(chats.get(id), edit, needs),

    'chat.confirm': ({ id, shown, accept }) => confirm(chats.get(id), needs, shown, accept),
    'chat.setPermissions': ({ id, ...wanted }) => {
      const { permissions } = chats.get(id)
      const { allow, ask, deny } = permissions.current
      const known = new Set([...allow, ...ask, ...deny])
      refuseMalformed([...wanted.allow, ...wanted.ask, ...wanted.deny].filter((entry) => !known.has(entry)))
      permissions.set(wanted)
    },
    'chat.revokeGrant': ({ id, grant }) => {
      const chat = chats.get(id)
      needs.gate.projectGrants.remove(chat.projectId, grant)
      chat.stored.save({
        grants: chat.stored.data.grants.filter((other) => !isDeepStrictEqual(other, grant)),
      })
    },

    'chats.commands': () => commands.menu('list'),
    'chats.command': ({ projectId, name, argument }) => commands.run({ projectId }, name, argument),
    'chat.commands': () => commands.menu('chat'),
    'chat.command': ({ id, name, argument }) => commands.run(chats.get(id), name, argument),
    'chat.complete': ({ id, typed, line }) => complete({ ...needs, chat: chats.get(id) }, typed, line),

    'chat.tool': ({ id, turn, index }) => chats.get(id).sidecar.tool(turn, index),
    'chat.file': ({ id, path }) => viewFile(needs, chats.get(id), path),
    'chat.image': ({ id, name }) => chats.get(id).sidecar.imageUrl(name),
    'chat.attachImage': ({ id, dataUrl }) => {
      const chat = chats.get(id)
      chat.stored.save({ images: [...chat.stored.data.images, chat.sidecar.addImage(dataUrl)] })
    },
    'chat.removeImage': ({ id, name }) => {
      const chat = chats.get(id)
      chat.stored.save({ images: chat.stored.data.images.filter((other) => other !== name) })
    },
  }
}

/** A browser stores this copy, and `env` may hold keys. */
function withoutVariables(text: string): string {
  const frontmatter = Frontmatter.parse(text.slice(0, longestFrontmatter))
  const cuts = frontmatter.has('env') ? frontmatter.edits({ env: undefined }) : []
  return cuts.reduceRight((rest, { from, to }) => rest.slice(0, from) + rest.slice(to), text)
}

/** Sends a chat and then its every change to one tab. Gives a function that stops this. */
function watch(chat: Chat, connection: Connection, needs: ViewNeeds): () => void {
  const { id } = chat
  const onChange = ({ changes }: Edit) => connection.emit('chat.patch', { id, changes: changes.toJSON() })
  const onState = () => connection.emit('chat.state', stateOf(chat, needs))
  const onRecord = (turn: Chat['sidecar']['turns'][number]) => connection.emit('chat.turn', { id, turn })
  function stop(): void {
    chat.file.off('change', onChange)
    chat.off('state', onState).off('record', onRecord).holders.delete(connection)
    connection.closed.removeEventListener('abort', stop)
  }

  const text = chat.file.document.toString()
  connection.emit('chat.snapshot', { id, text, state: stateOf(chat, needs), turns: chat.sidecar.turns })
  chat.file.on('change', onChange)
  chat.on('state', onState).on('record', onRecord).holders.add(connection)
  connection.closed.addEventListener('abort', stop)
  return stop
}
