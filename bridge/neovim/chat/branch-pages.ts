import { checkWords, conflictWords, distanceOf, verdictOf } from '#core/worktrees/steps'
import { contentsOf } from '#core/worktrees/words'
import { isOnLine } from '#core/chat/diffs/branch-comments'
import type { DiffLine } from '#core/chat/diffs/diff-lines'
import type { ShownDiff } from '#core/protocol/neovim-calls'
import { visible } from '#core/text/visible'
import type { Chat } from '../../chats/chat'
import { stateOf } from '../../chats/views/chat-state'
import type { Editor } from '../editor'

type File = { before: string; after: string; path: string; from?: string }

// What the viewer shows of a branch.

const commentsIn = (editor: Editor, chat: Chat) => stateOf(chat, editor.needs).branchComments ?? []
const indented = (text: string) =>
  visible(text)
    .split('\n')
    .map((line) => `  ${line}`)

export async function overviewOf(editor: Editor, chat: Chat, { before, after }: File): Promise<ShownDiff> {
  const review = await editor.call('chat.worktree', { id: chat.id, recent: true })
  const standing = await editor.call('chat.worktreeStanding', { id: chat.id, before, after })
  const { conflicts, checks, violations, ticket } = standing
  const section = (heading: string, entries: string[]) => ['', visible(heading), ...entries.flatMap(indented)]
  const comments = commentsIn(editor, chat)
  const rows = [
    contentsOf(review),
    distanceOf(review),
    ...section(conflictWords(review, standing), conflicts),
    ...section(
      `Rules: ${verdictOf(standing)}`,
      violations.map(({ path, line, rule, message }) => `${path}:${line}: ${rule}: ${message}`),
    ),
    ...checks.flatMap(({ command, outcome, output }) =>
      section(`Check: ${command} ${checkWords[outcome]}`, output ? [output] : []),
    ),
    ...(ticket
      ? section(
          `Ticket: ${ticket.name}`,
          ticket.criteria.map(({ text, done }) => `[${done ? 'x' : ' '}] ${text}`),
        )
      : []),
    ...(comments.length > 0
      ? section(
          'Comments, not sent yet',
          comments.map(
            ({ file, line, by = 'You', text }) => `${file}${line ? `:${line}` : ''}: ${by}: ${text}`,
          ),
        )
      : []),
    '',
    'Press m for the next step.',
  ]
  return { text: rows.join('\n'), lines: [] }
}

/** Each comment as rows under its line, or at the top if the diff does not show that. */
export function withComments(
  editor: Editor,
  chat: Chat,
  path: string,
  { text, lines }: ShownDiff,
): ShownDiff {
  const comments = commentsIn(editor, chat).filter(({ file }) => file === path)
  const shown = text.split('\n')
  const rowsOf = (own: typeof comments) =>
    own
      .flatMap((each) => visible(`${each.by ?? 'You'}: ${each.text}`).split('\n'))
      .map((row): [string, DiffLine] => [`# ${row}`, { kind: 'note', text: row, hunk: -1 }])
  const rows = [
    ...rowsOf(comments.filter((each) => !lines.some((line) => isOnLine(each, line)))),
    ...lines.flatMap((line, at): [string, DiffLine][] => [
      [shown[at] ?? '', line],
      ...rowsOf(comments.filter((each) => isOnLine(each, line))),
    ]),
  ]
  return { text: rows.map(([row]) => row).join('\n'), lines: rows.map(([, line]) => line) }
}
