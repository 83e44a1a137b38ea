import { existsSync } from 'node:fs'
import type { commandCalls } from '#core/protocol/neovim-calls'
import { pushingBranch, runningChecks } from '#core/worktrees/steps'
import { isOpenRequest } from '#core/worktrees/work'
import { utilityCall } from '../agents/utility-call'
import { complete } from '../chats/views/completion'
import { stopWorking } from '../chats/working'
import type { Handlers } from '../base/connection'
import { openInbox } from './attention'
import { clippingOf } from './chat/clipping'
import { sendText } from './chat/sending'
import { runAndFollow } from './command-results'
import { addToContext } from './context'
import type { Editor } from './editor'
import { healthOf } from './health'
import { offerHistory } from './history'
import { lastChatPath, pickChat, pickTicket } from './pickers'
import { clippingLink, type NeovimServices } from './services'
import { pickSpec, searchAndOpen, specCount } from './specs'
import { ensureTrusted } from './trust'

export function commandHandlers(editor: Editor, services: NeovimServices): Handlers<typeof commandCalls> {
  const { needs, maps } = services
  const chatIn = (buffer: number | undefined) => (buffer === undefined ? undefined : editor.view(buffer).chat)
  let prompts = new AbortController()

  return {
    async command({ buffer, name, argument, position, needsTrust }) {
      const chat = chatIn(buffer)
      if (!chat && needs.commands.named(name).needsChat !== false)
        throw new Error('There is no open chat. Start one with :VibingChat')
      const where = chat ?? { projectId: editor.openProject().id }
      if (needsTrust) await ensureTrusted(editor, where.projectId)
      await runAndFollow(editor, { where, name, position }, argument)
      if (chat) await editor.viewOf(chat)?.shown()
    },
    async pullRequest({ buffer, title, skipsEditing }) {
      const { chat } = editor.view(buffer)
      await ensureTrusted(editor, chat.projectId)
      if (chat.working === runningChecks || chat.working === pushingBranch) {
        if (await editor.select(chat.working, ['Stop'], String)) stopWorking(chat)
        return
      }
      const isOpen = isOpenRequest(needs.chats.summarize(chat.stored).work?.pullRequest)
      await (isOpen && !title && !skipsEditing
        ? runAndFollow(editor, { where: chat, name: 'pull-request-status' }, 'steps')
        : runAndFollow(editor, { where: chat, name: 'pull-request', skipsEditing }, title))
    },
    inbox: () => openInbox(editor),
    chats: () => pickChat(editor),
    tickets: () => pickTicket(editor, maps),
    lastChat: () => lastChatPath(editor),
    preview: ({ number }) => editor.preview(number),
    importHistory: ({ argument }) => offerHistory(editor, argument),
    async undoCommand() {
      const undo = editor.lastUndo
      if (!undo) throw new Error('There is no command to take back.')
      editor.lastUndo = undefined
      await runAndFollow(editor, { where: { projectId: undo.projectId }, name: undo.name }, undo.argument)
    },

    addContext({ buffer, ...entry }) {
      if (entry.text === undefined && !existsSync(entry.path))
        throw new Error(`There is no file at ${entry.path}.`)
      return addToContext(editor, chatIn(buffer), entry)
    },
    async clearContext({ buffer }) {
      editor.waitingContext = []
      const chat = chatIn(buffer)
      if (chat) await needs.commands.run(chat, 'clear')
      editor.notify('The context is empty.')
    },

    async slashCommands({ buffer }) {
      const all = await complete({ ...needs, chat: editor.view(buffer).chat }, '/')
      return editor.select(
        'Slash command',
        all,
        ({ insert, detail = '' }) => `${insert}  ${detail.slice(0, 80)}`,
      )
    },
    ask: ({ buffer, text }) => sendText(editor, editor.view(buffer).chat, text, ''),
    prompt: ({ text }) =>
      utilityCall(needs, editor.openProject().id, {
        instructions: 'Answer the user.',
        text,
        signal: prompts.signal,
      }),
    cancelPrompts() {
      prompts.abort()
      prompts = new AbortController()
    },

    specs: ({ path }) => pickSpec(editor, maps, path),
    specCount: ({ path }) => specCount(maps, needs.projects, path),
    search: ({ argument }) => searchAndOpen(editor, maps, argument),

    appLink({ buffer }) {
      const chat = chatIn(buffer)
      return services.appLink(
        chat ? `/chats/${chat.id}` : '/chats',
        chat?.projectId ?? editor.openProject().id,
      )
    },
    nodeLink: ({ buffer, row, text }) =>
      clippingLink(services, clippingOf(editor.view(buffer).chat, row, text)),
    health: () => healthOf(editor),
  }
}
