import { useNavigate } from '@solidjs/router'
import { createEffect } from 'solid-js'
import type { ChatStatus, ChatSummary } from '#core/protocol/chat-calls'
import { useServices } from '../services'
import { isWaiting } from '../store/chat-index'

const titles: Partial<Record<ChatStatus, string>> = {
  waiting_approval: 'Approval needed',
  asked_question: 'The agent has a question',
  error: 'The reply failed',
}

/** Tells the person, outside the window, that an agent waits for them or has finished. */
export function drawAttention(): void {
  const { link, chats } = useServices()
  const navigate = useNavigate()
  const lastSeen = new Map<string, ChatSummary>()

  createEffect(() => {
    const waiting = chats.waiting().length
    if ('setAppBadge' in navigator) navigator.setAppBadge(waiting).catch(() => {})
  })

  link.on('chats.changed', (chat) => {
    const before = lastSeen.get(chat.id)
    lastSeen.set(chat.id, chat)
    const asks = isWaiting(chat) && chat.askIds[0] !== before?.askIds[0]
    const finished = before?.status === 'responding' && chat.unread && ['idle', 'error'].includes(chat.status)
    if (!(asks || finished) || (document.hasFocus() && !document.hidden)) return
    if (!('Notification' in window) || Notification.permission !== 'granted') return
    // One per chat, however many tabs are open.
    new Notification(titles[chat.status] ?? 'The reply is ready', {
      body: chats.nameOf(chat),
      tag: chat.id,
      icon: '/icon-192.png',
    }).addEventListener('click', () => {
      window.focus()
      navigate(`/chats/${chat.id}`)
    })
  })
}
