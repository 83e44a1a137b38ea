import type { Ask } from '#core/chat/asks/asks'
import { lastLines, noticeLine } from '#core/chat/orchestration/delivery'
import type { Chat } from '../../chats/chat'
import type { StoredChat } from '../../chats/storage/stored-chat'
import { lastWordsOf } from '../../chats/transcript'
import { adviceOn } from './delegation'
import { describeAsk } from '#core/chat/asks/describe-ask'
import { isParked } from '#core/chat/commands/send-time'
import { hasDeliveries } from '../../chats/deliveries/deliveries'
import type { Notices } from '../../chats/hooks'
import type { OrchestrationNeeds } from './needs'
import { orchestrationOf, type Watch } from './stored'
import { awaitsWorkers, watchesOf } from './watches'

const longestQuotedAsk = 4000

interface News {
  /** The watch to keep after the watcher has been told, if any. */
  watch: Watch | undefined
  /** Absent if there is nothing to wake the watcher for. */
  line?: (watcher: Chat) => string
  isAsk?: boolean
}

const happenings = {
  failed: 'Its turn failed, and it went on with a queued message.',
  resumed: 'A restart of Vibeward cut its turn short. It goes on by itself, so do not send its task again.',
  cut: 'A restart of Vibeward cut its turn short, and it does not go on by itself.',
  unheard: 'A limit kept it from reporting.',
}

/** What a chat is to be told of its workers, read off their state as it is now. */
export function noticesFor(needs: OrchestrationNeeds, watcher: StoredChat): Notices | undefined {
  if (!awaitsWorkers(watcher)) return undefined
  const news = watchesOf(watcher).map((watch) => newsOf(needs, watch))
  const lines = news.flatMap(({ line }) => line ?? [])
  const told = { watches: news.flatMap(({ watch }) => watch ?? []) }
  // Drop the watches of workers that finished with nothing to report. This chat may then be finished too, so its own
  // watchers are checked.
  if (lines.length === 0 && told.watches.length < news.length) {
    orchestrationOf(watcher).saveOrHold(told)
    needs.deliveries.lookSoon()
  }
  return { lines, told, isUrgent: news.some(({ isAsk }) => isAsk) }
}

function isAtWork({ chats, sessions, deliveries }: OrchestrationNeeds, worker: StoredChat): boolean {
  const chat = chats.ifOpen(worker.id)
  if (chat?.turn || deliveries.starting.has(worker.id) || isParked(chats.addedToSummary(worker).pending))
    return true
  if (deliveries.problems.has(worker.id)) return false
  if (hasDeliveries(worker)) return true
  if (worker.data.failed) return false
  if (!chat || !sessions.of(chat)?.session.subagents.length) return awaitsWorkers(worker)
  deliveries.lookLater()
  return true
}

function newsOf(needs: OrchestrationNeeds, watch: Watch): News {
  const { chats, settings, addresses, deliveries } = needs
  const problem = deliveries.problems.get(watch.id)
  const worker = chats.library.withId(watch.id)
  if (!watch.hasBegun) return { watch: worker && watch }
  const open = chats.ifOpen(watch.id)
  if (!worker || !(open || chats.library.isThere(worker)))
    return { watch: undefined, line: () => noticeLine(watch.path, 'deleted', {}) }

  const happened = watch.happened && happenings[watch.happened]
  const line = (status: string | undefined, ask?: Ask) => (watcher: Chat) => {
    const chat = chats.get(worker.id)
    const said = lastWordsOf(chat).map(({ text, isError }) => (isError ? `Error: ${text}` : text))
    const text = noticeLine(addresses.labelOf(watcher, worker), status, {
      asks: ask ? cut(describeAsk(ask)) : '',
      'last lines':
        watch.happened === 'resumed' && isAtWork(needs, worker) && !ask ? '' : lastLines(said.join('\n')),
    })
    const stopped =
      chat.sidecar.turns.at(-1)?.outcome === 'stopped'
        ? 'The user stopped it. Do not start it again unasked.'
        : 'It ended its turn without reporting.'
    const remarks = [
      happened ?? (status ? undefined : stopped),
      problem && `It could not start: ${problem}`,
      ask && adviceOn(needs, watcher, chat, ask),
    ]
    return [text, ...remarks.flatMap((remark) => (remark ? `  ${remark.replace(/\s+/g, ' ')}` : []))].join(
      '\n',
    )
  }

  const [ask] = open?.asks.all ?? []
  // An approval that a restart left behind is withdrawn as the worker goes on.
  if (ask && ask.id !== watch.toldOf && (open?.turn || open?.asks.delegableUse(ask.id)))
    return {
      watch: { ...watch, toldOf: ask.id, happened: undefined },
      line: line(open.status, ask),
      isAsk: true,
    }
  if (isAtWork(needs, worker)) {
    if (!happened || watch.happened === 'unheard') return { watch }
    return { watch: { ...watch, happened: undefined }, line: line(undefined) }
  }
  if (worker.data.failed || watch.happened === 'cut') return { watch: undefined, line: line('error') }
  const isWorthTelling = happened || (settings.get('agent.chat_notifications.enabled') && !watch.hasReported)
  return { watch: undefined, line: isWorthTelling ? line(undefined) : undefined }
}

const cut = (text: string) =>
  text.length > longestQuotedAsk
    ? `${text.slice(0, longestQuotedAsk)}\n[Cut here. Read the rest in that chat.]`
    : text
