import { dirname } from 'node:path'
import type { bufferCalls } from '#core/protocol/neovim-calls'
import type { Chat } from '../../chats/chat'
import { log } from '../../base/log'
import { realPath } from '../../base/paths'
import type { Handlers } from '../../base/connection'
import { deliverWaitingContext } from '../context'
import type { Editor } from '../editor'
import type { Editors } from '../editors'
import { ChatView } from './chat-view'
import { lookOf } from './look'

const longestTrace = 2000

export function bufferHandlers(editor: Editor, editors: Editors): Handlers<typeof bufferCalls> {
  const { needs, link, views } = editor
  const stops = new Map<number, () => void>()
  const detach = (buffer: number) => stops.get(buffer)?.()
  link.closed.addEventListener('abort', () => stops.forEach((stop) => stop()))

  function chatAt(id: string | undefined, path: string | undefined): Chat {
    const { chats, projects } = needs
    if (path === undefined) return editor.newChat()
    if (id !== undefined && chats.library.find(id)) return chats.get(id)
    const open = chats.opened.find(({ file }) => file.path === path)
    if (open) return chats.get(open.id)
    // A chat in a project's own folder is that project's. One saved elsewhere belongs to where it is opened.
    const owner = /^(.*)[/\\]\.vibing[/\\]chat$/.exec(dirname(path))?.[1]
    const project = owner === undefined ? editor.openProject() : projects.add(owner)
    return chats.openFile(project.id, path)
  }

  return {
    attach(attachment) {
      const { buffer, id, path } = attachment
      const chat = chatAt(id, path)
      if (editor.knownProject()?.id === chat.projectId) editor.openProject()
      detach(buffer)
      const view = new ChatView(chat, attachment, {
        look: () => lookOf(chat, needs, editor.settings),
        patch: (patch) => link.tell('chat.patches.apply', patch),
        drafted: () => needs.turns.warm(chat),
      })
      const onTrace = (line: string) =>
        editor.showsTrace && editor.notify(line.slice(0, longestTrace), 'INFO')
      const onRemoved = () => {
        detach(buffer)
        link.tell('chat.window.discard', buffer)
      }
      chat.on('trace', onTrace).on('removed', onRemoved)
      views.set(buffer, view)
      stops.set(buffer, () => {
        stops.delete(buffer)
        views.delete(buffer)
        chat.off('trace', onTrace).off('removed', onRemoved)
        view.close()
        editors.emit('change')
      })
      editors.emit('change')
    },
    detach: ({ buffer }) => detach(buffer),

    edit(edit) {
      try {
        views.get(edit.buffer)?.edit(edit)
      } catch (error) {
        log('A Neovim buffer fell out of step', error)
        detach(edit.buffer)
        link.tell('chat.buffer.attach_again', edit.buffer)
      }
    },
    rest: ({ buffer }) => views.get(buffer)?.rest(),
    typing: ({ buffer }) => views.get(buffer)?.typing(),
    patched: ({ buffer, revision }) => views.get(buffer)?.patched(revision),
    shown: ({ buffer }) => views.get(buffer)?.shown(),
    ping: () => {},
    saved: ({ path }) =>
      editor.needs.callChanges.watch.personWrote([realPath(path) ?? path], { byEditor: true }),

    seen({ buffer }) {
      const chat = views.get(buffer)?.chat
      if (!chat) return
      deliverWaitingContext(editor, chat)
      if (chat.stored.data.unread) chat.stored.save({ unread: false })
    },
    save: ({ buffer }) => editor.view(buffer).chat.file.save(),
  }
}
