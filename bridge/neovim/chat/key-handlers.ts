import { parseHeader } from '#core/chat/header'
import type { chatKeyCalls } from '#core/protocol/neovim-calls'
import { fileDiff } from '../../features/changes/patches'
import { complete } from '../../chats/commands/completion'
import type { Handlers } from '../../base/connection'
import type { Editor } from '../editor'
import { changesAt, fileNamedOn } from './named-files'
import { pressOption, pressSend } from './sending'
import { fileList, shownDiff } from './shown-diff'

export function keyHandlers(editor: Editor): Handlers<typeof chatKeyCalls> {
  const { engine } = editor
  return {
    send({ buffer, row, askId, openFiles }) {
      editor.openFiles = openFiles
      return pressSend(editor, editor.view(buffer), row, askId)
    },
    choose: ({ buffer, option, askId }) => pressOption(editor, editor.view(buffer), option, askId),
    cancel: ({ buffer }) => engine.turns.stop(editor.view(buffer).chat),

    async undo({ buffer, count, redo }) {
      const view = editor.view(buffer)
      const place = view.travel(redo ? 'redo' : 'undo', count)
      await view.shown()
      return place
    },

    jump({ buffer, row, count }) {
      const rows = [...editor.view(buffer).text.iterLines()].flatMap((line, at) => {
        const kind = parseHeader(line)?.kind
        return kind && kind !== 'Assistant' && Math.sign(at - row) === Math.sign(count) ? [at] : []
      })
      return count > 0 ? rows.slice(0, count).at(-1) : rows.slice(count)[0]
    },

    async complete({ buffer, row, typed }) {
      // Not `editor.view`, which would take in a half-typed permission.
      const view = editor.views.get(buffer)
      const found = view ? await complete({ ...engine, chat: view.chat }, typed, row + 1, view.text) : []
      return found.map((item) => ({ ...item, from: Buffer.byteLength(typed.slice(0, item.from)) }))
    },

    changes: ({ buffer, row, word }) => changesAt(engine, editor.view(buffer).chat, row, word),
    diff({ buffer, patch, file }) {
      const { path, id } = editor.view(buffer).chat.project
      return shownDiff(fileDiff(path, patch, file), engine.verdicts.byFile(id, patch).get(file))
    },
    fileList: ({ buffer, patch, files }) =>
      fileList(files, engine.verdicts.byFile(editor.view(buffer).chat.projectId, patch)),
    worktreeDiff: ({ buffer, ...file }) =>
      engine.worktrees.diff(editor.view(buffer).chat, file).then(shownDiff),
    openFile: ({ buffer, line, word }) =>
      editor.link.ask('files.open', fileNamedOn(editor.view(buffer).chat, line, word)),
  }
}
