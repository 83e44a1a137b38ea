import type { HistoryOffer, HistoryOutcome, HistoryProgress, Unreadable } from '#core/protocol/history-calls'
import { messageOf } from '#core/text/message-of'
import { counted } from '#core/text/numbers'
import { pacer } from '../../base/pacer'
import { importConversation } from './import-conversation'
import { withPastConversations, type HistoryNeeds, type OfferedConversation } from './past-conversations'

const running = new Map<string, AbortController>()
const titleOf = ({ title, opening }: OfferedConversation) => title ?? (opening || 'An image')

export function listHistory(needs: HistoryNeeds, projectId: string): Promise<HistoryOffer> {
  return withPastConversations(needs, projectId, ({ offered, ...rest }) => ({
    ...rest,
    conversations: offered.map((past) => ({
      key: past.key,
      agent: past.backend.name,
      title: titleOf(past),
      updatedAt: past.updatedAt,
    })),
  }))
}

/** Skips the conversations that have already been imported. */
export async function importHistory(
  needs: HistoryNeeds,
  projectId: string,
  keys: string[],
  onProgress: (progress: HistoryProgress) => void,
): Promise<HistoryOutcome> {
  if (running.has(projectId))
    throw new Error('Conversations are being imported already. Wait, or cancel that.')
  const cancel = new AbortController()
  running.set(projectId, cancel)
  const { signal } = cancel
  const [wanted, pace] = [new Set(keys), pacer()]
  const chatIds: string[] = []
  const unreadable: Unreadable[] = []
  try {
    await withPastConversations(needs, projectId, async ({ offered }) => {
      const chosen = offered.filter(({ key }) => wanted.has(key))
      for (const [done, past] of chosen.entries()) {
        onProgress({ done, total: chosen.length })
        await pace()
        try {
          chatIds.push(await importConversation(needs, projectId, past, signal))
        } catch (error) {
          if (signal.aborted) break
          unreadable.push({ what: titleOf(past), problem: messageOf(error) })
        }
      }
    })
  } finally {
    running.delete(projectId)
  }
  const count = counted(chatIds.length, 'conversation')
  return { chatIds, unreadable, message: signal.aborted ? `Cancelled after ${count}.` : `Imported ${count}.` }
}

/** False if no import was running. */
export function cancelImport(projectId: string): boolean {
  running.get(projectId)?.abort()
  return running.has(projectId)
}
