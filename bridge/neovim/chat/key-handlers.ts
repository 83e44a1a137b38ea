import { foldsOf } from '#core/chat/folds'
import type { chatKeyCalls } from '#core/protocol/neovim-calls'
import { complete } from '../../chats/views/completion'
import type { Handlers } from '../../base/connection'
import type { Editor } from '../editor'
import { overviewOf, withComments } from './branch-pages'
import { changesAt, fileNamedOn } from './named-files'
import { pressOption, pressSend } from './sending'
import { fileList, shownDiff } from './shown-diff'

export function keyHandlers(editor: Editor): Handlers<typeof chatKeyCalls> {
  const { needs } = editor
  const idIn = (buffer: number) => editor.view(buffer).chat.id
  async function verdictsOn(id: string, patch: string) {
    const files = await editor.call('chat.verdicts', { id, patch })
    return new Map(files.map(({ file, parts }) => [file, parts]))
  }

  return {
    send({ buffer, row, askId, openFiles }) {
      editor.openFiles = openFiles
      return pressSend(editor, editor.view(buffer), row, askId)
    },
    choose: ({ buffer, option, askId }) => pressOption(editor, editor.view(buffer), option, askId),
    cancel: ({ buffer }) => needs.turns.stop(editor.view(buffer).chat),

    async undo({ buffer, count, redo }) {
      const view = editor.view(buffer)
      const place = view.travel(redo ? 'redo' : 'undo', count)
      await view.shown()
      return place
    },

    folds({ buffer, fromLine }) {
      const view = editor.views.get(buffer)
      if (!view) return { folds: [], lineCount: 0 }
      const { text, chat } = view
      return { folds: foldsOf(text, fromLine, chat.turn !== undefined), lineCount: text.lines - 1 }
    },

    async complete({ buffer, row, typed }) {
      // Not `editor.view`, which would take in a half-typed permission.
      const view = editor.views.get(buffer)
      const found = view ? await complete({ ...needs, chat: view.chat }, typed, row + 1, view.text) : []
      return found.map((item) => ({ ...item, from: Buffer.byteLength(typed.slice(0, item.from)) }))
    },

    changes: ({ buffer, row, word }) => changesAt(needs, editor.view(buffer).chat, row, word),
    async diff({ buffer, patch, file }) {
      const id = idIn(buffer)
      return shownDiff(
        await editor.call('chat.diff', { id, patch, file }),
        (await verdictsOn(id, patch)).get(file),
      )
    },
    fileList: async ({ buffer, patch, files }) => fileList(files, await verdictsOn(idIn(buffer), patch)),
    async worktreeDiff({ buffer, ...file }) {
      const { chat } = editor.view(buffer)
      if (file.path === '') return overviewOf(editor, chat, file)
      const diff = await editor.call('chat.worktreeDiff', { id: chat.id, ...file })
      return withComments(editor, chat, file.path, shownDiff(diff))
    },
    openFile: async ({ buffer, line, word }) =>
      editor.link.ask('files.open', await fileNamedOn(needs, editor.view(buffer).chat, line, word)),
  }
}
