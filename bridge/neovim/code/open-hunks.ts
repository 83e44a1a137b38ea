import { readFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import { diffLinesOf, type DiffLine } from '#core/chat/diffs/diff-lines'
import { placeHunks, type PlacedHunk } from '#core/chat/diffs/placed-hunks'
import type { TurnRecord } from '#core/protocol/chat-calls'
import type { Chat } from '../../chats/chat'
import { workTreeOf } from '../../projects/locate'
import type { Editor } from '../editor'

export interface ChangedByTurn {
  chatId: string
  projectId: string
  patch: string
  /** As the patch names it. */
  file: string
  /** Read from the patch when it is first shown. */
  diff?: DiffLine[]
}

/** The files whose hunks editors show: those of each chat's last turn that changed any. */
export class OpenHunks {
  readonly #byPath = new Map<string, ChangedByTurn>()

  turnEnded(chat: Chat, { patch, files }: NonNullable<TurnRecord['changes']>): void {
    if (!patch) return
    this.forget(chat.id)
    const tree = workTreeOf(chat.cwd) ?? chat.cwd
    for (const { path: file } of files.filter(({ lines, change }) => lines && change !== 'deleted'))
      this.#byPath.set(resolve(tree, file), { chatId: chat.id, projectId: chat.projectId, patch, file })
  }

  forget(chatId: string): void {
    for (const [path, changed] of this.#byPath) if (changed.chatId === chatId) this.#byPath.delete(path)
  }

  at(path: string): ChangedByTurn | undefined {
    return this.#byPath.get(path)
  }

  pathsIn(projectIds: string[]): string[] {
    return [...this.#byPath]
      .filter(([, { projectId }]) => projectIds.includes(projectId))
      .map(([path]) => path)
      .sort()
  }

  /** Those that the person has neither kept nor reverted. Without `text`, in the file as it is on disk. */
  async undecided(editor: Editor, path: string, text?: string): Promise<PlacedHunk[]> {
    const changed = this.at(path)
    if (!changed) return []
    const { chatId: id, patch, file } = changed
    try {
      const diff = (changed.diff ??= diffLinesOf(await editor.call('chat.diff', { id, patch, file })))
      const verdicts = await editor.call('chat.verdicts', { id, patch })
      const parts = verdicts.find((each) => each.file === file)?.parts ?? []
      const lines = (text ?? (await readFile(path, 'utf8'))).replace(/^\uFEFF/, '').split(/\r?\n/)
      return placeHunks(diff, lines).filter(({ hunk }) => !parts[hunk])
    } catch {
      // The file or its patch is gone, so there is nothing to show.
      return []
    }
  }
}
