import './Inbox.css'
import { A } from '@solidjs/router'
import ArrowLeft from 'virtual:icons/arrow-left'
import InboxIcon from 'virtual:icons/inbox'
import { createEffect, createMemo, For, on, Show } from 'solid-js'
import { createStore, reconcile } from 'solid-js/store'
import type { Ask } from '#core/chat/asks/asks'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { useServices } from '../../services'
import { Badge } from '../../ui/Badge'
import { Contained } from '../../ui/Contained'
import { EmptyState } from '../../ui/EmptyState'
import { keepFocusIn } from '../../ui/keep-focus'
import LongMarkdown from '../../ui/LongMarkdown'
import { ReadyForReview } from '../shipping/ReadyForReview'
import { AskCard } from './AskCard'

/** Every approval, question and finished branch that waits, in any project. */
export default function Inbox() {
  const { chats, link } = useServices()
  // A chat that starts waiting is added at the end, so that no button moves under the pointer.
  const waiting = createMemo((before: ChatSummary[]) => {
    const now = link.online() ? chats.all().filter(({ askIds }) => askIds.length > 0) : []
    return [...new Set([...before.filter((chat) => now.includes(chat)), ...now])]
  }, [])
  return (
    <section ref={(made) => keepFocusIn(made, '.ask')} class="chat" aria-label="Inbox">
      <header class="screen-header">
        <A href="/chats" end class="button quiet square chat-back" aria-label="Back to the list">
          <ArrowLeft aria-hidden="true" />
        </A>
        <h2>Inbox</h2>
      </header>
      <Show
        when={waiting().length + chats.ready().length > 0}
        fallback={
          <EmptyState
            icon={InboxIcon}
            title={link.online() ? 'Nothing waits for you' : 'The bridge is offline'}
          >
            <p>Approvals, questions and finished branches from all projects gather here.</p>
          </EmptyState>
        }
      >
        <div class="screen-body inbox">
          <For each={waiting()}>{(chat) => <AsksOf chat={chat} />}</For>
          <ReadyForReview chats={chats.ready()} />
        </div>
      </Show>
    </section>
  )
}

function AsksOf(props: { chat: ChatSummary }) {
  const { chats, link, projects, report } = useServices()
  const [asks, setAsks] = createStore<Ask[]>([])
  const ids = createMemo(() => props.chat.askIds.join())
  createEffect(
    on(
      ids,
      () =>
        void link.call('chats.asks', { id: props.chat.id }).then((all) => setAsks(reconcile(all)), report),
    ),
  )
  return (
    <article class="stack" aria-label={chats.nameOf(props.chat)}>
      <header class="row">
        <A class="truncate" href={`/chats/${props.chat.id}`}>
          {chats.nameOf(props.chat)}
        </A>
        <Badge>{projects.byId(props.chat.projectId)?.name}</Badge>
        <Show when={props.chat.branch}>
          <Badge tone="violet" title="Its branch">
            {props.chat.branch}
          </Badge>
        </Show>
      </header>
      <For each={asks}>
        {(ask) => (
          <>
            <Show when={ask.kind === 'plan' && ask}>
              {(asked) => (
                <div class="ask-subject inbox-plan" tabIndex={0}>
                  <Contained>
                    <LongMarkdown text={asked().plan} />
                  </Contained>
                </div>
              )}
            </Show>
            <AskCard
              ask={ask}
              onAnswer={(answer) => link.call('chat.answer', { id: props.chat.id, askId: ask.id, answer })}
            />
          </>
        )}
      </For>
    </article>
  )
}
