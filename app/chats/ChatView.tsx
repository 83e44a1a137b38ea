import { A, useLocation, useNavigate, useSearchParams } from '@solidjs/router'
import ArrowLeft from 'virtual:icons/arrow-left'
import Ellipsis from 'virtual:icons/ellipsis'
import GitBranch from 'virtual:icons/git-branch'
import GitFork from 'virtual:icons/git-fork'
import Play from 'virtual:icons/play'
import { createEffect, createSignal, For, lazy, onCleanup, Show } from 'solid-js'
import { dollars, tokenCount } from '#core/chat/reply/footers'
import type { ChatState } from '#core/protocol/chat-calls'
import { useServices } from '../services'
import { offerInPalette } from '../ui/palette'
import { TicketLink } from './TicketLink'
import { Badge } from '../ui/Badge'
import { Button, IconButton } from '../ui/Button'
import { EmptyState } from '../ui/EmptyState'
import { createPicker } from '../ui/Picker'
import { AskCard } from './asks/AskCard'
import { WorktreeJobs } from './branch/WorktreeJobs'
import { ChatNotices } from './ChatNotices'
import { ChatTree } from './ChatTree'
import { createCommandRunner } from './commands/create-runner'
import { Composer } from './composer/Composer'
import { createOpenChat } from './open-chat'
import { Queue } from './composer/Queue'
import { PullRequestBar } from './shipping/PullRequestBar'
import { TodoList } from './TodoList'
import { Transcript } from './transcript/Transcript'

const FileViewer = lazy(() => import('./FileViewer'))
const BranchReview = lazy(() => import('./branch/BranchReview'))

function figuresOf({ context, tokens, cost, isCostUnknown, payer }: ChatState): string {
  return [
    context &&
      `context ${tokenCount(context.used)}${context.window ? ` / ${tokenCount(context.window)}` : ''}`,
    tokens && `${tokenCount(tokens)} tokens`,
    cost && dollars(cost),
    isCostUnknown && 'this agent reports no cost',
    payer && `billed to ${payer}`,
  ]
    .filter(Boolean)
    .join(' · ')
}

export default function ChatView(props: { id: string }) {
  const { chats, projects, link } = useServices()
  const opened = createOpenChat(props.id)
  const chat = { ...opened, ...createCommandRunner(opened) }
  const pick = createPicker()
  const [sends, setSends] = createSignal(0)
  const summary = () => chat.state() ?? chats.byId[chat.id]
  const otherProject = () =>
    summary()?.projectId === projects.current()?.id ? undefined : projects.byId(summary()?.projectId ?? '')

  offerInPalette(chat.choices)
  const [navigate, location] = [useNavigate(), useLocation()]
  const [query, setQuery] = useSearchParams<{ file: string; line: string }>()
  link.on('chats.removed', (id) => id === chat.id && navigate('/chats', { replace: true }))

  const [isSeen, setSeen] = createSignal(!document.hidden)
  const onVisibility = () => setSeen(!document.hidden)
  document.addEventListener('visibilitychange', onVisibility)
  onCleanup(() => document.removeEventListener('visibilitychange', onVisibility))
  createEffect(() => {
    if (isSeen() && chat.state()?.unread) chat.call('chat.markRead', {}).catch(() => {})
  })

  return (
    <section class="chat" aria-label="Chat">
      <header class="screen-header">
        <A href="/chats" end class="button quiet square chat-back" aria-label="Back to the list">
          <ArrowLeft aria-hidden="true" />
        </A>
        <h2 class="grow truncate" title={summary()?.path}>
          <Show when={summary()}>{(known) => <>{chats.nameOf(known())}</>}</Show>
        </h2>
        <Show when={chats.byId[summary()?.forkOf ?? '']}>
          {(source) => (
            <A
              class="button quiet square"
              href={`/chats/${source().id}`}
              aria-label={`Forked from ${chats.nameOf(source())}`}
              title={`Forked from ${chats.nameOf(source())}`}
            >
              <GitFork aria-hidden="true" />
            </A>
          )}
        </Show>
        <Show when={summary()?.ticket} keyed>
          {(id) => <TicketLink projectId={summary()!.projectId} id={id} />}
        </Show>
        <Show when={otherProject()}>{(project) => <Badge>{project().name}</Badge>}</Show>
        <Show when={chat.state()?.workingDir !== '.' && chat.state()?.workingDir}>
          {(folder) => (
            <Show
              when={chat.state()?.inWorktree}
              fallback={
                <Badge tone="violet" title={folder()}>
                  {folder().split('/').at(-1)}
                </Badge>
              }
            >
              <Button
                icon={GitBranch}
                class="chat-worktree"
                title={`Review, merge or discard ${folder()}`}
                onClick={() => chat.run('worktree-diff')}
              >
                <span class="truncate">{folder().split('/').at(-1)}</span>
              </Button>
            </Show>
          )}
        </Show>
        <Show when={chat.state()?.inWorktree}>
          <IconButton
            label="Run the worktree"
            icon={Play}
            disabled={chat.state()?.worktreeJobs?.run?.state === 'running'}
            onClick={() => chat.run('worktree-run')}
          />
        </Show>
        <Show when={chat.state()}>
          {(state) => (
            <span
              class="chat-cost muted small"
              title="The size of the conversation, and what all its turns have used"
            >
              {figuresOf(state())}
            </span>
          )}
        </Show>
        <IconButton
          label="Chat actions"
          icon={Ellipsis}
          disabled={!chat.isLive()}
          onClick={() => pick('Chat actions', chat.choices)}
        />
      </header>
      <ChatTree id={chat.id} />

      <Show
        when={!chat.problem()}
        fallback={
          <EmptyState title="This chat cannot be opened">
            <p>{chat.problem()}</p>
            <a href="/chats">Back to the chats</a>
          </EmptyState>
        }
      >
        <Show
          when={chat.document() || link.state() !== 'offline'}
          fallback={
            <EmptyState title="This chat is not saved in this browser yet">
              <p>It opens when the bridge is back.</p>
            </EmptyState>
          }
        >
          <Transcript chat={chat} sends={sends()} />
        </Show>
        <div class="chat-foot">
          <Show when={chat.state()}>
            {(state) => (
              <div class="chat-pending">
                <ChatNotices chat={chat} state={state()} />
                <WorktreeJobs jobs={state().worktreeJobs} runner={chat} />
                <PullRequestBar state={state()} runner={chat} />
                <TodoList todos={state().todos} />
                <Queue chat={chat} queue={state().queue} />
                <For each={state().asks.slice(0, 1)}>
                  {(ask) => (
                    <AskCard
                      ask={ask}
                      more={state().asks.length - 1}
                      onAnswer={(answer) => chat.call('chat.answer', { askId: ask.id, answer })}
                    />
                  )}
                </For>
              </div>
            )}
          </Show>
          <Composer chat={chat} onSend={() => setSends(sends() + 1)} />
        </div>
      </Show>

      <Show when={new URLSearchParams(location.search).has('review')}>
        <BranchReview chat={chat} onClose={() => navigate(location.pathname, { replace: true })} />
      </Show>
      <Show when={query.file} keyed>
        {(path) => (
          <FileViewer
            chat={chat}
            place={{ path, line: Math.trunc(Number(query.line)) || undefined }}
            onClose={() => setQuery({ file: undefined, line: undefined }, { replace: true })}
          />
        )}
      </Show>
    </section>
  )
}
