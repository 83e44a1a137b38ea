import { createMemo, For, Show } from 'solid-js'
import { titleOfChat } from '#core/chat/titles'
import { dollars } from '#core/chat/reply/footers'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { AllChangedFiles } from '../chats/changes/ChangedFiles'
import { WorkLine } from '../chats/shipping/WorkLine'
import { chatStatusName, StatusMark } from '../chats/StatusMark'
import { ItemSection } from '../plan/ItemSection'
import { useServices } from '../services'
import { fromNow } from '../ui/time'

/** The chats that name a ticket, from the chat index: only their diffs need the bridge. */
export function TicketChats(props: { projectId: string; ticketId: string }) {
  const { chats } = useServices()
  const own = createMemo(() =>
    chats
      .all()
      .filter(({ projectId, ticket }) => projectId === props.projectId && ticket === props.ticketId)
      .sort((a, b) => b.updatedAt - a.updatedAt),
  )
  const cost = () => own().reduce((sum, chat) => sum + chat.cost, 0)
  return (
    <Show when={own().length > 0}>
      <ItemSection title="Chats" note={cost() > 0 && `${dollars(cost())} in all`}>
        <ul class="stack">
          <For each={own()}>{(chat) => <TicketChat chat={chat} />}</For>
        </ul>
      </ItemSection>
    </Show>
  )
}

function TicketChat(props: { chat: ChatSummary }) {
  const { link } = useServices()
  // With the bridge gone, nothing is responding or waiting.
  const status = () => (link.online() || props.chat.status === 'error' ? props.chat.status : 'idle')
  const facts = () => [
    chatStatusName(status()) ?? (props.chat.preview ? 'Idle' : 'Not sent yet'),
    props.chat.agent,
    props.chat.cost > 0 && dollars(props.chat.cost),
    fromNow(props.chat.updatedAt),
  ]
  return (
    <li class="changed-files">
      <a class="ticket-chat" href={`/chats/${props.chat.id}`}>
        <span class="row">
          <span class="grow truncate">{titleOfChat(props.chat, 'Draft')}</span>
          <StatusMark status={status()} unread={props.chat.unread} />
        </span>
        <span class="muted small">{facts().filter(Boolean).join(' · ')}</span>
        <WorkLine chat={props.chat} />
      </a>
      <Show when={props.chat.work?.pullRequest ?? props.chat.work?.merge}>
        <p class="ticket-chat row wrap muted small">
          <Show when={props.chat.work?.pullRequest}>
            {(request) => (
              <a href={request().url} target="_blank" rel="noreferrer">
                Pull request #{request().number}
              </a>
            )}
          </Show>
          <Show when={props.chat.work?.merge}>
            {(merge) => (
              <span>
                Merged into {props.chat.work?.base} as <code>{merge().commit.slice(0, 7)}</code>,{' '}
                {fromNow(merge().at)}
              </span>
            )}
          </Show>
        </p>
      </Show>
      <AllChangedFiles chat={props.chat} />
    </li>
  )
}
