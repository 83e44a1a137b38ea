import { A, useNavigate, useParams } from '@solidjs/router'
import Clock from 'virtual:icons/clock'
import { createMemo, Show } from 'solid-js'
import { VList, type VListHandle } from 'virtua/solid'
import type { Forest, TreeNode } from '#core/chat/orchestration/tree'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { useServices } from '../services'
import { titleOf } from '../store/chat-index'
import { createLinkKeys } from '../ui/link-keys'
import { fromNow } from '../ui/time'
import { describePending } from './composer/SendLater'
import { WorkLine } from './shipping/WorkLine'
import { StatusMark } from './StatusMark'

const isSameOrder = (a: ChatSummary[], b: ChatSummary[]) =>
  a.length === b.length && a.every((chat, at) => chat === b[at])

/** Workers stand under their orchestrator, and a tree where its newest chat would. */
function nested(chats: ChatSummary[], forest: Forest<ChatSummary>) {
  const places = new Map<ChatSummary, TreeNode<ChatSummary>>()
  for (const chat of chats)
    for (const node of places.has(chat) ? [] : forest.treeOf(chat.path))
      if (node.chat && !places.has(node.chat)) places.set(node.chat, node)
  return places
}

export function ChatList(props: { chats: ChatSummary[]; forest: Forest<ChatSummary> }) {
  const { link } = useServices()
  const places = createMemo(() => nested(props.chats, props.forest))
  const ordered = createMemo(() => [...places().keys()], [], { equals: isSameOrder })
  const params = useParams()
  const navigate = useNavigate()
  let list: VListHandle | undefined

  const tabStop = createMemo(() => ordered().find(({ id }) => id === params.id) ?? ordered()[0])

  function step(by: number): void {
    const at = ordered().findIndex(({ id }) => id === params.id) + by
    const next = ordered()[at]
    if (!next) return
    navigate(`/chats/${next.id}`, { replace: params.id !== undefined })
    list?.scrollToIndex(at, { align: 'nearest' })
  }
  const onKeyDown = createLinkKeys('Next, previous chat', step)

  return (
    <nav class="chat-list" aria-label="Chat list" onKeyDown={onKeyDown}>
      <Show when={props.chats.length > 0} fallback={<p class="muted">This project has no chats yet.</p>}>
        <VList ref={(handle) => (list = handle)} data={ordered()} itemSize={52}>
          {(chat) => (
            <A
              href={`/chats/${chat.id}`}
              class="link-row"
              tabIndex={chat === tabStop() ? 0 : -1}
              classList={{ unread: chat.unread, worker: Boolean(places().get(chat)?.depth) }}
              style={{ '--depth': places().get(chat)?.depth }}
            >
              <span class="row">
                <span class="grow truncate">{titleOf(chat, places().get(chat)?.task)}</span>
                <Show when={chat.pending}>
                  {(pending) => (
                    <span class="row muted" title={describePending(pending())}>
                      <Clock role="img" aria-label={describePending(pending())} />
                    </span>
                  )}
                </Show>
                <StatusMark status={link.online() ? chat.status : 'idle'} unread={chat.unread} />
              </span>
              <span class="row muted small">
                <Show
                  when={chat.work}
                  fallback={
                    <span class="grow truncate">
                      {chat.hasTitle || places().get(chat)?.task ? chat.preview : chat.name}
                    </span>
                  }
                >
                  <WorkLine chat={chat} />
                </Show>
                <time>{fromNow(chat.updatedAt)}</time>
              </span>
            </A>
          )}
        </VList>
      </Show>
    </nav>
  )
}
