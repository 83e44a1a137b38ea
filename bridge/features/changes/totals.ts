import { basename } from 'node:path'
import { standingOf, type Verdict } from '#core/chat/diffs/verdicts'
import type { ChangedFile, ChatChanges, TurnRecord } from '#core/protocol/chat-calls'
import type { Chat } from '../../chats/chat'
import type { Chats } from '../../chats/chats'
import { changesOf } from './stored'
import type { Verdicts } from './verdicts'

const mostListed = 100

/** Keeps what a chat has changed in its summary, so that its ticket or tree shows it without opening the chat. */
export function storeTotals(verdicts: Verdicts, chat: Chat): void {
  if (!['ticket', 'orchestrated', 'orchestrated_by'].some((key) => chat.file.frontmatter.has(key))) return
  const stored = changesOf(chat.stored)
  const { discarded = [] } = stored.data
  const turns = chat.sidecar.turns.filter(
    ({ endedAt }) => !discarded.some(({ from, to }) => endedAt > from && endedAt <= to),
  )
  stored.saveOrHold({ changes: changesIn(turns, (patch) => verdicts.byFile(chat.projectId, patch)) })
}

/** Keeps the totals to the changes that still exist, when some are reverted or go with a worktree. */
export function followTotals(chats: Chats, verdicts: Verdicts): void {
  verdicts.on('change', ({ patch }) => {
    const shows = ({ sidecar }: Chat) => sidecar.turns.some(({ changes }) => changes?.patch?.endsWith(patch))
    for (const chat of chats.opened.filter(shows)) storeTotals(verdicts, chat)
  })
  chats.on('rewound', (chat) => storeTotals(verdicts, chat))
  chats.on('discarded', (chat, ref) => {
    const stored = changesOf(chat.stored)
    const { discarded = [], movedAt = 0 } = stored.data
    stored.saveOrHold({ discarded: [...discarded, { ref, from: movedAt, to: Date.now() }] })
    storeTotals(verdicts, chat)
  })
  chats.on('restored', (chat, ref) => {
    const stored = changesOf(chat.stored)
    const { discarded = [], movedAt } = stored.data
    stored.saveOrHold({
      discarded: discarded.filter((each) => each.ref !== ref),
      movedAt: discarded.find((each) => each.ref === ref)?.from ?? movedAt,
    })
    storeTotals(verdicts, chat)
  })
  for (const event of ['changedTree', 'merged'] as const)
    chats.on(event, (chat: Chat) => changesOf(chat.stored).saveOrHold({ movedAt: Date.now() }))
}

function changesIn(turns: TurnRecord[], verdictsOn: (patch: string) => Map<string, Verdict[]>): ChatChanges {
  const byPath = new Map<string, ChatChanges['files'][number]>()
  for (const { files = [], patch } of turns.flatMap(({ changes }) => changes ?? [])) {
    const decided = patch ? verdictsOn(patch) : undefined
    for (const file of files) {
      if (standingOf(decided?.get(file.path) ?? []) === 'reverted') continue
      const earlier = byPath.get(file.path)
      if (earlier?.change === 'added' && file.change === 'deleted') {
        byPath.delete(file.path)
        continue
      }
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
