import type { Chat } from '../chats/chat'
import type { Editor } from './editor'

/** In the viewer that `gd` opens. Its first entry, which has no path, is the branch's standing. */
export async function showWorktree(editor: Editor, chat: Chat): Promise<void> {
  const { name, base, before, after, files } = await editor.call('chat.worktree', { id: chat.id })
  await editor.link.ask('diff.open', editor.viewOf(chat)?.buffer, {
    title: `${name} → ${base}`,
    files: ['Overview', ...files.map(({ path }) => path)],
    selected: 0,
    worktree: [{ path: '' }, ...files].map((file) => ({
      before,
      after,
      path: file.path,
      from: 'from' in file ? file.from : undefined,
    })),
  })
}
