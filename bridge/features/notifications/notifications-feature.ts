import { describeAsk } from '#core/chat/asks/describe-ask'
import { titleOfChat } from '#core/chat/titles'
import { printable } from '#core/text/visible'
import { inBackground } from '../../base/log'
import { outputOf } from '../../base/output-of'
import type { Chat } from '../../chats/chat'
import type { Feature } from '../../chats/feature'
import type { Needs } from '../../chats/kernel'
import { waitingMessages } from '../../chats/messages'

type NotificationNeeds = Needs<'chats' | 'settings' | 'environments'>

const verbs = { waiting: 'waits for you', finished: 'has finished', failed: 'has failed' }

/** The facts go in the environment, so that nothing an agent wrote is read as code. */
async function notify(
  { chats, settings, environments }: NotificationNeeds,
  chat: Chat,
  event: keyof typeof verbs,
  detail = '',
) {
  const command = settings.get('notifications.command')
  if (!command?.trim()) return
  const summary = chats.summarize(chat.stored)
  const title = titleOfChat(summary)
  const facts = {
    VIBEWARD_EVENT: event,
    VIBEWARD_MESSAGE: `${chat.project.name}: "${title}" ${verbs[event]}`,
    VIBEWARD_PROJECT: chat.project.name,
    VIBEWARD_CHAT: title,
    VIBEWARD_BRANCH: summary.branch ?? '',
    VIBEWARD_DETAIL: detail.slice(0, 500),
  }
  const plain = Object.fromEntries(Object.entries(facts).map(([key, text]) => [key, printable(text)]))
  const env = { ...(await environments.of(chat.project.path)), ...plain }
  await outputOf('/bin/sh', ['-c', command], { cwd: env.HOME, env, timeout: 30_000, killSignal: 'SIGKILL' })
}

/** Runs `notifications.command` when a chat comes to need the person. */
export function notificationsFeature(needs: NotificationNeeds): Feature {
  const tell = (chat: Chat, event: keyof typeof verbs, detail?: string) =>
    inBackground('notifications.command', notify(needs, chat, event, detail))
  needs.chats.on('opened', (chat) => {
    let wasWaiting = false
    chat.on('state', () => {
      const [ask] = chat.asks.all
      if (ask && !wasWaiting) tell(chat, 'waiting', describeAsk(ask))
      wasWaiting = ask !== undefined
    })
  })
  return {
    turn: {
      ended(chat, _turn, { outcome, error }) {
        if (outcome === 'failed') tell(chat, 'failed', error)
        else if (outcome === 'done' && waitingMessages(chat).every(({ held }) => held)) tell(chat, 'finished')
      },
    },
  }
}
