import { tokensFooter } from '#core/chat/reply/footers'
import type { TurnRecord } from '#core/protocol/chat-calls'
import type { SettingsReader } from '../../agents/backend'
import type { Chat } from '../chat'
import type { Hooks } from '../hooks'

const cacheLifeMs = 3_600_000

/** Counts each turn's tokens and cost, and writes them under the reply. */
export function usageHooks(settings: SettingsReader): Hooks {
  const compacted = new WeakSet<Chat>()
  const payers = new WeakMap<Chat, { agent: string; payer?: string }>()
  return {
    turn: {
      event(chat, event) {
        if (event.type === 'compacted') compacted.add(chat)
        if (event.type === 'payer') {
          payers.set(chat, { agent: chat.backend.id, payer: event.payer })
          chat.changed()
        }
        if (event.type !== 'context-window') return
        chat.stored.saveOrHold({ contextWindow: event.size })
      },

      afterTurn(chat, turn, { usage }) {
        if (!usage) return
        const { record } = turn
        record.cost = usage.cost
        const { cost, tokens } = chat.stored.data
        chat.stored.saveOrHold({
          cost: cost + (usage.cost ?? 0),
          tokens: tokens + usage.cacheRead + usage.fresh + usage.output,
        })
        const previous = chat.sidecar.turns.findLast((earlier) => earlier.usage)
        const cacheLossCauses = [
          ...causesSince(previous, record),
          ...(compacted.delete(chat) ? ['compaction'] : []),
        ]
        if (!settings.get('agent.token_usage.enabled')) return
        const isFirstTurn = previous === undefined || previous.sessionId !== record.sessionId
        const warnAt = settings.get('agent.token_usage.warn_context')
        turn.footer(tokensFooter(usage, { cost: record.cost, isFirstTurn, warnAt, cacheLossCauses }))
      },
    },

    view: {
      state(chat) {
        const last = chat.sidecar.turns.findLast((record) => record.usage ?? record.compacted)
        // After a compaction, or in a new session, the size is known again with the next reply.
        const usage =
          !last?.compacted && last?.sessionId === chat.field('session_id') ? last?.usage : undefined
        const { agent, payer } = payers.get(chat) ?? {}
        return {
          isCostUnknown: !chat.backend.supports.cost && chat.stored.data.tokens > 0,
          payer: agent === chat.backend.id ? payer : undefined,
          context: usage && {
            used: usage.context,
            window: usage.contextWindow ?? chat.stored.data.contextWindow,
          },
        }
      },
    },
  }
}

function causesSince(previous: TurnRecord | undefined, record: TurnRecord): string[] {
  if (!previous) return []
  return [
    Date.now() - previous.endedAt > cacheLifeMs && 'the cache expired after an hour',
    previous.model !== record.model && 'the model changed',
    previous.effort !== record.effort && 'the effort changed',
  ].filter((cause) => cause !== false)
}
