import { diffLinesOf } from '#core/chat/diffs/diff-lines'
import type { codeCalls } from '#core/protocol/neovim-calls'
import { formatRule, parseRule } from '#core/rules/rule-text'
import type { Handlers } from '../../base/connection'
import type { Editor } from '../editor'
import { clippingLink, type NeovimServices } from '../services'
import { mappedFile } from '../specs'
import { marksOf } from './file-marks'
import { runHunkCommand } from './hunk-commands'
import { RangeEdit } from './range-edit'
import { mergeUnsaved } from './unsaved-text'

/** What the person does in the buffers of their own files. */
export function codeHandlers(editor: Editor, services: NeovimServices): Handlers<typeof codeCalls> {
  const { needs, maps, hunks } = services
  const edits = new Map<number, RangeEdit>()
  editor.link.closed.addEventListener('abort', () => edits.forEach((edit) => edit.close()))

  function editIn(buffer: number, path: string): RangeEdit {
    const known = edits.get(buffer)
    if (known && needs.chats.ifOpen(known.chat.id)) return known
    known?.close()
    const edit = new RangeEdit(editor, buffer, path)
    edits.set(buffer, edit)
    return edit
  }

  return {
    marks: (asked) => marksOf(editor, services, asked),
    hunk: (asked) => runHunkCommand(editor, hunks, asked),

    warmEdit({ buffer, path }) {
      if (editor.knownProject()?.trusted) needs.turns.warm(editIn(buffer, path).chat)
    },
    editRange: (asked) => editIn(asked.buffer, asked.path).send(asked),
    answerEdit: ({ buffer, option, askId }) => edits.get(buffer)?.answer(option, askId),
    async cancelEdit({ buffer }) {
      const edit = edits.get(buffer)
      if (edit) await needs.turns.stop(edit.chat)
    },
    endEdit({ buffer }) {
      edits.get(buffer)?.close()
      edits.delete(buffer)
    },
    mergeUnsaved,

    async ruleTemplate({ path, selected }) {
      const { ruleFrom } = await import('#core/rules/drafts/corrections')
      const file = path && mappedFile(maps, needs.projects, path)?.file
      const lines = diffLinesOf(['@@ -0 +1 @@', ...selected.map((line) => `+${line}`)].join('\n'))
      const start = file
        ? ruleFrom({ kind: 'lines', file, lines, said: '' })
        : { text: '', globs: [], checks: [] }
      return formatRule({ name: '', ...start })
    },
    ruleLink({ text }) {
      const { id: projectId } = editor.openProject()
      const { name, ...rule } = parseRule(text)
      return clippingLink(services, { projectId, name: name || undefined, ...rule })
    },
  }
}
