import { EventEmitter } from 'node:events'
import type { Chat } from '../chats/chat'
import type { Turn } from '../chats/turn'
import type { Editor } from './editor'
import type { ChatBuffers } from '../chats/chat-addresses'

/** The Neovims that are attached now. */
export class Editors extends EventEmitter<{ change: [] }> implements ChatBuffers {
  readonly #all = new Set<Editor>()
  /** A buffer number means something in one Neovim only, so a turn keeps to the one that it began with. */
  readonly #ofTurn = new WeakMap<Turn, Editor>()

  get all(): Editor[] {
    return [...this.#all]
  }

  get projectIds(): string[] {
    return [...new Set(this.all.flatMap((editor) => editor.projectIds))]
  }

  add(editor: Editor): void {
    this.#all.add(editor)
    editor.link.closed.addEventListener('abort', () => {
      this.#all.delete(editor)
      this.emit('change')
    })
    this.emit('change')
  }

  /** The most recently active first. */
  in(projectId: string): Editor[] {
    return this.all
      .filter(({ projectIds }) => projectIds.includes(projectId))
      .sort((a, b) => b.activeAt - a.activeAt)
  }

  /** The hunks or the rules of the project's files have changed. */
  redraw(projectId: string): void {
    for (const editor of this.in(projectId)) editor.link.tell('code.marks.refresh_all')
  }

  /** Where the person last used this chat; else where they last were in its project. */
  of(chat: Chat): Editor | undefined {
    const kept = chat.turn && this.#ofTurn.get(chat.turn)
    if (kept && this.#all.has(kept)) return kept
    const usedAt = (editor: Editor) => editor.viewOf(chat)?.usedAt ?? -1
    const [editor] = this.in(chat.projectId).sort((a, b) => usedAt(b) - usedAt(a))
    if (chat.turn && editor) this.#ofTurn.set(chat.turn, editor)
    return editor
  }

  bufferOf(caller: Chat, other: Pick<Chat, 'id'>): number | undefined {
    return this.of(caller)?.viewOf(other)?.buffer
  }

  chatIn(caller: Chat, bufnr: number): Chat | undefined {
    return this.of(caller)?.views.get(bufnr)?.chat
  }

  show(caller: Chat, other: Chat, position: string): Promise<number> | undefined {
    return this.of(caller)?.link.useTool<number>('windows.show_chat', other.file.path, position)
  }
}
