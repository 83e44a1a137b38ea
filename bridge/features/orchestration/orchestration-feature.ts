import { orLog } from '../../base/log'
import type { Chat } from '../../chats/chat'
import { bindCommands } from '../../chats/command'
import type { Feature } from '../../chats/feature'
import { deliveriesFor } from '../../chats/messages'
import { toolsFor } from '../../mcp/tool'
import { chatTools } from './chat-tools'
import { followMakers, makerIdOf, narrowWorkersWithMakers } from './narrowing'
import type { OrchestrationNeeds } from './needs'
import { noticesFor } from './notices'
import { isResumption, resumeLater } from './restart'
import { orchestrationOf } from './stored'
import { cancelTree, tree } from './tree-commands'
import { amendWatch, awaitsWorkers, watchersOf, watchesOf } from './watches'
import { Workload } from './workload'

/** Chats that make, message and wait for other chats. */
export function orchestrationFeature(needs: OrchestrationNeeds): Feature {
  const { chats, deliveries } = needs
  const workload = new Workload(needs)
  narrowWorkersWithMakers(chats)
  deliveries.on('dropped', (stored) => {
    if (watchesOf(stored).length > 0) orchestrationOf(stored).saveOrHold({ watches: undefined })
  })

  return {
    commands: bindCommands(needs, [tree, cancelTree]),
    tools: toolsFor(chatTools, (chat: Chat) => ({ ...needs, chat })),

    launch: {
      options(chat) {
        const maker = chats.library.withId(makerIdOf(chat))?.data.path
        if (!maker) return undefined
        const instructions = `You are a worker of the chat ${maker}, which does not see your replies. When its request is done, or you cannot go on, report to it once with the vibing-nvim tool nvim_chat_send_message (that file_path, queue_if_busy: true), then end your turn.`
        return { instructions }
      },
    },

    turn: {
      context(chat, { message }) {
        followMakers(chats, chat)
        const { queue } = chat.stored.data
        if (message?.kind === 'User' && queue.some(isResumption))
          chat.stored.saveOrHold({ queue: queue.filter((each) => !isResumption(each)) })
        for (const watcher of watchersOf(chats, chat.id)) {
          amendWatch(watcher, chat.id, { hasBegun: true, hasReported: false })
          deliveries.expect(watcher.id)
        }
      },

      event(chat, event) {
        if (event.type === 'tool-end') workload.callEnded(event.id)
        // `session` is the CLI's first event of each turn. Only a chat that may be resumed needs to note it.
        if (event.type !== 'session') return
        const stored = orchestrationOf(chat.stored)
        const { sent, lastReceived, orchestrators, watches } = stored.data
        if ((orchestrators ?? watches) && lastReceived !== sent.at(-1)?.id)
          stored.saveOrHold({ lastReceived: sent.at(-1)?.id })
      },

      ended(chat, _, { outcome }) {
        workload.turnEnded(chat)
        const stored = orchestrationOf(chat.stored)
        if (outcome === 'done' && stored.data.resumptions) stored.saveOrHold({ resumptions: undefined })
        // The waiting delivery will clear `failed` before the watchers can see it.
        if (stored.data.failed && deliveriesFor(chat).length > 0)
          for (const watcher of watchersOf(chats, chat.id))
            amendWatch(watcher, chat.id, { happened: 'failed' })
      },
    },

    tool: { guard: (chat, use) => ({ refusal: workload.refusalOf(chat, use) }) },
    delivery: {
      whyWait: (_, isUrgent) => workload.whyFull(isUrgent),
      notices: (stored) => noticesFor(needs, stored),
    },

    start() {
      for (const { id, data } of chats.library.all()) {
        if (data.turnOpen) orLog(`${data.path} was not resumed`, () => resumeLater(chats, chats.get(id)))
      }
      for (const { id } of chats.library.all().filter(awaitsWorkers)) deliveries.expect(id)
    },

    stop() {
      const resumeIfCut = (chat: Chat) => {
        if (chat.turn && !chat.turn.stopped.aborted && !chat.turn.isEnding) resumeLater(chats, chat)
      }
      return Promise.allSettled(chats.opened.map((chat) => chat.inOrder(() => resumeIfCut(chat))))
    },
  }
}
