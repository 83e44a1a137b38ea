import type { Ask } from '#core/chat/asks/asks'
import { lastLines, noticeLine } from '#core/chat/orchestration/delivery'
import { parseReply } from '#core/chat/reply/reply-parts'
import type { Chat } from '../../chats/chat'
import type { ChatMemory, Watch } from '../../chats/storage/chat-memory'
import { adviceOn, describeAsk } from './delegation'
import { labelOf, type Services } from './ties'

// Notices are read off the workers' state when the watcher can take one, so none is ever out of date.

const longestQuotedAsk = 4000

export interface News {
  /** What is left to watch for once it is told. */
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

export function newsOf(
  services: Services,
  watch: Watch,
  { isAtWork, problem }: { isAtWork: (worker: ChatMemory) => boolean; problem: string | undefined },
): News {
  const { chats, settings } = services
  const worker = chats.library.withId(watch.id)
  if (!watch.hasBegun) return { watch: worker && watch }
  const open = chats.ifOpen(watch.id)
  if (!worker || !(open || chats.library.isThere(worker)))
    return { watch: undefined, line: () => noticeLine(watch.path, 'deleted', {}) }

  const happened = watch.happened && happenings[watch.happened]
  const line = (status: string | undefined, ask?: Ask) => (watcher: Chat) => {
    const chat = chats.get(worker.id)
    const text = noticeLine(labelOf(services, watcher, worker), status, {
      asks: ask ? cut(describeAsk(ask)) : '',
      'last lines':
        watch.happened === 'resumed' && isAtWork(worker) && !ask ? '' : lastLines(lastWordsOf(chat)),
    })
    const stopped =
      chat.sidecar.turns.at(-1)?.outcome === 'stopped'
        ? 'The user stopped it. Do not start it again unasked.'
        : 'It ended its turn without reporting.'
    const remarks = [
      happened ?? (status ? undefined : stopped),
      problem && `It could not start: ${problem}`,
      ask && adviceOn(services, watcher, chat, ask),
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
  if (isAtWork(worker)) {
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

function lastWordsOf({ file: { document } }: Chat): string {
  const reply = document.lastSection(({ kind }) => kind === 'Assistant')
  return parseReply(reply ? document.body(reply) : '')
    .flatMap((part) =>
      part.kind === 'text' ? part.text : part.kind === 'error' ? `Error: ${part.text}` : [],
    )
    .join('\n')
}
