import { isCompactCommand } from '#core/chat/commands/slash'
import { someOf } from '#core/text/lists'
import { changesOf, type RevertNews } from './stored'
import type { WithVerdicts } from './needs'
import type { Hooks } from '../../chats/hooks'
import type { Turn } from '../../chats/turn'
import type { Journal, RevertStep } from './revert/journal'

export const mostNamed = 40
/** How many delivered lines are kept. A rewind may drop the message that carried one, and it is then sent again. */
const mostKept = 100

/**
 * Queues lines that tell the agent of a revert, or of its undoing. If the agent has not been told of the revert yet,
 * the two cancel out.
 */
export function noteRevert(
  { chats }: WithVerdicts,
  { id, chatId, undoes }: Journal,
  steps: RevertStep[],
): void {
  const found = chats.library.find(chatId)
  if (!found) return
  const stored = changesOf(found)
  let news = (stored.data.revertNews ?? []).filter(({ revert }) => revert !== id)
  for (const patch of new Set(steps.map((step) => step.patch))) {
    const all = steps.filter((step) => step.patch === patch)
    const files = new Set<string | undefined>(all.map(({ file }) => file))
    const unheard = news.filter(
      (each) => each.revert === undoes && each.patch === patch && !each.toldIn && files.has(each.file),
    )
    news = news.filter((each) => !unheard.includes(each))
    const told = all.filter(({ file }) => !unheard.some((each) => each.file === file))
    const about = undoes ? 'Put back as you had left it' : 'Reverted'
    if (told.length > mostNamed)
      news.push({
        revert: id,
        patch,
        line: `${about}: ${someOf(
          told.map(({ file }) => file),
          mostNamed,
        )}`,
      })
    else
      news.push(...told.map(({ file, label }) => ({ revert: id, patch, file, line: `${about}: ${label}` })))
  }
  stored.saveOrHold({ revertNews: news.filter((each, at) => !each.toldIn || at >= news.length - mostKept) })
}

const offered = new WeakMap<Turn, { news: RevertNews[]; key: string }>()

/** Tells the agent, with its next message, what the person has reverted. */
export const revertNewsHooks: Hooks['turn'] = {
  context(chat, turn) {
    const { revertNews = [], replaysTranscript } = changesOf(chat.stored).data
    if (chat.field('session_id') === undefined && !replaysTranscript && !turn.isFreshStart)
      turn.record.beganAfresh = true
    const news = revertNews.filter(({ toldIn }) => !toldIn)
    if (news.length === 0 || isCompactCommand(turn.message?.text ?? '')) return undefined
    offered.set(turn, { news, key: turn.record.key })
    const heading =
      'The user reviewed your changes. Read these files again before you edit them, and do not redo what was reverted unless asked.'
    return [heading, ...news.map(({ line }) => `- ${line}`)].join('\n')
  },

  ended(chat, turn) {
    const stored = changesOf(chat.stored)
    const told = offered.get(turn)
    // A turn with no output may never have reached the agent, so the news is sent again.
    if (!told || !turn.hasOutput) return
    const revertNews = stored.data.revertNews?.map((each) =>
      told.news.includes(each) ? { ...each, toldIn: told.key } : each,
    )
    stored.saveOrHold({ revertNews })
  },
}
