import type { ParamsOf } from '#core/protocol/call'
import type { codeCalls } from '#core/protocol/neovim-calls'
import { runAndFollow } from '../command-results'
import type { Editor } from '../editor'
import { ensureTrusted } from '../trust'
import type { OpenHunks } from './open-hunks'

type Asked = ParamsOf<typeof codeCalls.hunk>

const noneLeft = "There are no more of the agent's hunks to review."

/** `:VibingHunk`. Gives the place to go to, if any. */
export async function runHunkCommand(editor: Editor, hunks: OpenHunks, asked: Asked) {
  const { action, path, row, text, comment } = asked
  const isWhole = asked.isWhole && action !== 'comment'
  if (action === 'next' || action === 'prev') return neighbour(editor, hunks, asked)

  const changed = hunks.at(path)
  const lastRow = text.split('\n').length - 1
  const hunk = (await hunks.undecided(editor, path, text)).find(
    ({ first, last }) => isWhole || (Math.min(first, lastRow) <= row && row <= last),
  )
  if (!changed || !hunk)
    throw new Error('No hunk of the agent is at the cursor. :VibingHunk next goes to one.')
  const { chatId, projectId, patch, file } = changed
  const run = (argument: object) =>
    runAndFollow(editor, { where: editor.needs.chats.get(chatId), name: action }, JSON.stringify(argument))
  if (action === 'comment') {
    const said = comment || (await editor.input('Comment: '))
    if (!said?.trim()) return undefined
    await run({ file, lines: hunk.lines, text: said })
    editor.notify("The comment is in the chat's next message.")
    return undefined
  }
  if (action === 'revert') await ensureTrusted(editor, projectId)
  await run(isWhole ? { patch } : { patch, file, hunk: hunk.hunk })
  return undefined
}

/** The files come in the order of their paths, and the last is followed by the first. */
async function neighbour(editor: Editor, hunks: OpenHunks, { action, path, row, text }: Asked) {
  const isForward = action === 'next'
  const inOrder = <Item>(items: Item[]) => (isForward ? items : items.toReversed())
  const lastRow = text.split('\n').length - 1
  const here = inOrder(await hunks.undecided(editor, path, text))
  const ahead = here.find(({ first }) => (isForward ? Math.min(first, lastRow) > row : first < row))
  if (ahead) return { path, line: ahead.first + 1 }

  const others = inOrder(hunks.pathsIn(editor.projectIds).filter((other) => other !== path))
  const isAhead = (other: string) => (isForward ? other > path : other < path)
  for (const other of [...others.filter(isAhead), ...others.filter((each) => !isAhead(each))]) {
    const [hunk] = inOrder(await hunks.undecided(editor, other))
    if (hunk) return { path: other, line: hunk.first + 1 }
  }
  if (!here[0]) throw new Error(noneLeft)
  return { path, line: here[0].first + 1 }
}
