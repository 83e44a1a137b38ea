import { contentsOf } from '#core/worktrees/words'
import type { Chat } from '../chats/chat'
import type { Editor } from './editor'

/** In the viewer that `gd` opens. */
export async function showWorktree(editor: Editor, chat: Chat): Promise<void> {
  const review = await editor.call('chat.worktree', { id: chat.id })
  const { name, base, before, after, files } = review
  if (files.length === 0) return editor.notify(`${name} has no changes against ${base}.`)
  await editor.link.ask('diff.open', editor.viewOf(chat)?.buffer, {
    title: `${name} → ${base}`,
    files: files.map(({ path }) => path),
    selected: 0,
    worktree: files.map(({ path, from }) => ({ before, after, path, from })),
  })
  editor.notify(`${contentsOf(review)}.`)
}
