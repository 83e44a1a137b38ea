import { basename } from 'node:path'
import type { ChangedFile, ChatChanges, TurnRecord } from '#core/protocol/chat-calls'
import type { Chat } from '../../chats/chat'
import { changesOf } from './stored'

const mostListed = 100

/** Keeps what a chat has changed in its summary, so that its ticket or tree shows it without opening the chat. */
export function storeTotals(chat: Chat): void {
  if (['ticket', 'orchestrated', 'orchestrated_by'].some((key) => chat.file.frontmatter.has(key)))
    changesOf(chat.stored).saveOrHold({ changes: changesIn(chat.sidecar.turns) })
}

function changesIn(turns: TurnRecord[]): ChatChanges {
  const byPath = new Map<string, ChatChanges['files'][number]>()
  for (const { files = [], patch } of turns.flatMap(({ changes }) => changes ?? [])) {
    for (const file of files) {
      const earlier = byPath.get(file.path)
      const patches = [...(earlier?.patches ?? []), ...(patch ? [basename(patch)] : [])]
      byPath.set(file.path, { ...(earlier ? together(earlier, file) : file), patches })
    }
  }
  return { count: byPath.size, files: [...byPath.values()].slice(0, mostListed) }
}

function together(first: ChangedFile, then: ChangedFile): ChangedFile {
  const lines = first.lines &&
    then.lines && {
      added: first.lines.added + then.lines.added,
      removed: first.lines.removed + then.lines.removed,
    }
  return { ...first, ...then, change: then.change === 'modified' ? first.change : then.change, lines }
}
