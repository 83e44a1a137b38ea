import { tokenCount } from '#core/chat/reply/footers'
import { parseSlash } from '#core/chat/commands/slash'
import { createOffshoot } from '../../chats/offshoots'
import type { Needs } from '../../chats/kernel'
import type { Hooks } from '../../chats/hooks'
import { lastSize } from '../../chats/last-size'

const choices = [
  { id: 'send-anyway', label: 'Send anyway' },
  { id: 'new-chat', label: 'Move it to a new chat' },
]

/** Asks before a message that would write a large conversation into the prompt cache all over again. */
export function expiredCacheHooks({ settings, chats }: Needs<'settings' | 'chats'>): Hooks['turn'] {
  return {
    async beforeSend(chat, { text, images }, { choice, takeDraft }) {
      if (choice === 'new-chat') {
        const next = createOffshoot(chats, chat, {})
        next.editDraft('', text)
        next.stored.save({ images: images.map((name) => next.sidecar.addImage(chat.sidecar.imageUrl(name))) })
        await next.file.save()
        takeDraft()
        return { openChat: next.id }
      }
      const lifeMs = settings.get('agent.token_usage.cache_ttl_sec') * 1000
      const warnAt = settings.get('agent.token_usage.warn_context')
      if (choice === 'send-anyway' || lifeMs === 0 || warnAt === 0 || chat.turn || parseSlash(text))
        return undefined
      const last = lastSize(chat)
      if (!last || last.tokens < warnAt || Date.now() - last.at <= lifeMs) return undefined
      const question = `This chat's prompt cache has expired. Sending writes all ${tokenCount(last.tokens)} tokens of it again, at the higher price.`
      return { confirm: { question, choices } }
    },
  }
}
