import { statSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { Frontmatter } from '#core/chat/frontmatter'
import type { chatCalls } from '#core/protocol/chat-calls'
import { limits, refuseOver } from '#core/protocol/limits'
import type { Connection, Handlers } from '../base/connection'
import { fileDiff } from '../features/changes/patches'
import type { Chat } from './chat'
import { confirm, stateOf } from './chat-state'
import { menuOf, runCommand } from './commands/commands'
import { complete } from './commands/completion'
import { refuseMalformed } from './commands/permission-commands'
import { promptFor } from './commands/prompts'
import type { Engine } from './engine'
import { longestFrontmatter, readChat } from './storage/chat-bytes'
import type { Edit } from './storage/chat-file'
import { wasReceived } from './turns/messages'
import { send } from './turns/sending'

/** The app's way into the chat engine. */
export function chatHandlers(engine: Engine): Handlers<typeof chatCalls> {
  const { chats, turns } = engine
  const watching = new WeakMap<Connection, Map<string, () => void>>()

  function leave(id: string, connection: Connection): void {
    watching.get(connection)?.get(id)?.()
    watching.get(connection)?.delete(id)
  }

  return {
    'chats.list': ({ projectId }) => chats.list(projectId),
    'chats.asks': ({ id }) => chats.ifOpen(id)?.asks.all ?? [],
    'chats.create': ({ projectId }) => chats.summarize(chats.create(projectId).memory),
    'chats.read': ({ id }) => {
      const memory = chats.library.find(id)
      if (!memory) throw new Error('There is no such chat.')
      const path = chats.library.pathOf(memory)
      return { updatedAt: Math.trunc(statSync(path).mtimeMs), text: withoutVariables(readChat(path).text) }
    },

    'chat.watch': ({ id }, connection) => {
      leave(id, connection)
      const watched = watching.get(connection) ?? new Map<string, () => void>()
      watching.set(connection, watched.set(id, watch(chats.get(id), connection, engine)))
    },
    'chat.leave': ({ id }, connection) => leave(id, connection),
    'chat.markRead': ({ id }) => chats.get(id).remember({ unread: false }),

    'chat.draft': ({ id, base, text }) => {
      const chat = chats.get(id)
      refuseOver(limits.messageBytes, Buffer.byteLength(text), 'This message')
      chat.editDraft(base, text)
      if (text.trim() !== '') turns.warm(chat)
      return chat.file.save()
    },
    'chat.send': ({ id, ...message }) => send(chats.get(id), message, engine),
    'chat.received': ({ id, messageId }) => {
      const chat = chats.get(id)
      return chat.inOrder(() => wasReceived(chat, messageId))
    },
    'chat.stop': ({ id }) => turns.stop(chats.get(id)),
    'chat.warm': ({ id }) => turns.warm(chats.get(id)),
    'chat.answer': ({ id, askId, answer }) => chats.get(id).asks.answer(askId, answer),
    'chat.steer': ({ id, messageId }) => turns.steer(chats.get(id), messageId),
    'chat.editQueued': ({ id, messageId, text }) => editQueued(chats.get(id), messageId, text, engine),

    'chat.confirm': ({ id, shown, accept }) => confirm(chats.get(id), engine, shown, accept),
    'chat.setPermissions': ({ id, ...permissions }) => {
      const { powers } = chats.get(id)
      const { allow, ask, deny } = powers.permissions
      const known = new Set([...allow, ...ask, ...deny])
      refuseMalformed(
        [...permissions.allow, ...permissions.ask, ...permissions.deny].filter((entry) => !known.has(entry)),
      )
      powers.set(permissions)
    },
    'chat.revokeGrant': ({ id, grant }) => {
      const chat = chats.get(id)
      engine.projectGrants.remove(chat.projectId, grant)
      chat.remember({ grants: chat.memory.data.grants.filter((other) => !isDeepStrictEqual(other, grant)) })
    },

    'chats.commands': () => menuOf('list'),
    'chats.command': ({ projectId, name, argument }) => runCommand(engine, { projectId }, name, argument),
    'chat.commands': () => menuOf('chat'),
    'chat.command': ({ id, name, argument }) => runCommand(engine, chats.get(id), name, argument),
    'chat.complete': ({ id, typed, line }) => complete({ ...engine, chat: chats.get(id) }, typed, line),

    'chat.tool': ({ id, turn, index }) => chats.get(id).sidecar.tool(turn, index),
    'chat.diff': ({ id, patch, file }) => fileDiff(chats.get(id).project.path, patch, file),
    'chat.image': ({ id, name }) => chats.get(id).sidecar.imageUrl(name),
    'chat.attachImage': ({ id, dataUrl }) => {
      const chat = chats.get(id)
      chat.remember({ images: [...chat.memory.data.images, chat.sidecar.addImage(dataUrl)] })
    },
    'chat.removeImage': ({ id, name }) => {
      const chat = chats.get(id)
      chat.remember({ images: chat.memory.data.images.filter((other) => other !== name) })
    },
  }
}

/** A browser stores this copy, and `env` may hold keys. */
function withoutVariables(text: string): string {
  const frontmatter = Frontmatter.parse(text.slice(0, longestFrontmatter))
  const cuts = frontmatter.has('env') ? frontmatter.edits({ env: undefined }) : []
  return cuts.reduceRight((rest, { from, to }) => rest.slice(0, from) + rest.slice(to), text)
}

/** Sends a chat and then its every change to one tab. Gives how to stop. */
function watch(chat: Chat, connection: Connection, engine: Engine): () => void {
  const { id } = chat
  const onChange = ({ changes }: Edit) => connection.emit('chat.patch', { id, changes: changes.toJSON() })
  const onState = () => connection.emit('chat.state', stateOf(chat, engine))
  const onRecord = (turn: Chat['sidecar']['turns'][number]) => connection.emit('chat.turn', { id, turn })
  function stop(): void {
    chat.file.off('change', onChange)
    chat.off('state', onState).off('record', onRecord).holders.delete(connection)
    connection.closed.removeEventListener('abort', stop)
  }

  const text = chat.file.document.toString()
  connection.emit('chat.snapshot', { id, text, state: stateOf(chat, engine), turns: chat.sidecar.turns })
  chat.file.on('change', onChange)
  chat.on('state', onState).on('record', onRecord).holders.add(connection)
  connection.closed.addEventListener('abort', stop)
  return stop
}

async function editQueued(chat: Chat, messageId: string, text: string, engine: Engine): Promise<void> {
  refuseOver(limits.messageBytes, Buffer.byteLength(text), 'This message')
  // Halfway through an edit, a command may lack its arguments.
  const prompt = await promptFor(engine, chat, text).catch(() => text)
  if (!stateOf(chat, engine).queue.some(({ id, steering }) => id === messageId && !steering)) {
    throw new Error('That message has already been sent.')
  }
  const edited = chat.memory.data.queue.map((message) =>
    message.id === messageId ? { ...message, text, prompt } : message,
  )
  chat.remember({ queue: edited.filter((message) => message.text.trim() !== '') })
}
