import { A } from '@solidjs/router'
import { For, Show } from 'solid-js'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { visible } from '#core/text/visible'
import { overlapWords } from '#core/worktrees/work'
import { useServices } from '../../services'
import { Badge } from '../../ui/Badge'
import { Banner } from '../../ui/Banner'
import { WorkLine } from './WorkLine'

/** The inbox's branches, each with those that change the same files. */
export function ReadyForReview(props: { chats: ChatSummary[] }) {
  const { chats, projects } = useServices()
  return (
    <Show when={props.chats.length > 0}>
      <h3>Ready for review</h3>
      <For each={props.chats}>
        {(chat) => (
          <article class="stack" aria-label={chat.branch}>
            <header class="row">
              <A class="truncate" href={`/chats/${chat.id}`}>
                {chats.nameOf(chat)}
              </A>
              <Badge>{projects.byId(chat.projectId)?.name}</Badge>
            </header>
            <div class="row">
              <WorkLine chat={chat} />
              <A
                class="button"
                href={`/chats/${chat.id}${chat.work?.pullRequest || chat.work?.link ? '' : '?review'}`}
              >
                Review
              </A>
            </div>
            <Show when={!!chat.work?.overlaps?.length && chat.work}>
              {(work) => (
                <Banner tone="warning" inset>
                  <p>{visible(overlapWords(work()).join(' '))}</p>
                </Banner>
              )}
            </Show>
          </article>
        )}
      </For>
    </Show>
  )
}
