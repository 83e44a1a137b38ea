import './chats.css'
import { useNavigate, useParams } from '@solidjs/router'
import Ellipsis from 'virtual:icons/ellipsis'
import GitBranchPlus from 'virtual:icons/git-branch-plus'
import Import from 'virtual:icons/import'
import MessagesSquare from 'virtual:icons/messages-square'
import SquarePen from 'virtual:icons/square-pen'
import { createEffect, createMemo, lazy, Match, on, onMount, Show, Switch } from 'solid-js'
import { Forest } from '#core/chat/orchestration/tree'
import { useServices } from '../services'
import { createDialogSlot } from '../ui/dialog-slot'
import { offerCommand, offerInPalette } from '../ui/palette'
import { Banner } from '../ui/Banner'
import { Button, IconButton } from '../ui/Button'
import { EmptyState } from '../ui/EmptyState'
import { createPicker } from '../ui/Picker'
import { Screen } from '../ui/Screen'
import { keyLabel } from '../ui/shortcuts'
import { ChatList } from './ChatList'
import { ArgumentDialog, createCommandRunner, ResultDialog } from './commands/create-runner'
import { LostChats } from './LostChats'
import { InboxLink } from './asks/InboxLink'

const ChatView = lazy(() => import('./ChatView'))
const Inbox = lazy(() => import('./asks/Inbox'))
const FirstRun = lazy(() => import('../first-run/FirstRun'))
const HistoryDialog = lazy(() => import('./commands/HistoryDialog'))
const preloadAfterMs = 300
const newChatKeys = { key: 'o', mod: true, shift: true, whileTyping: true }

export default function Chats() {
  const { link, projects, chats } = useServices()
  const params = useParams()
  const navigate = useNavigate()
  const runner = createCommandRunner()
  const pick = createPicker()
  const show = createDialogSlot()
  const projectId = createMemo(() => projects.current()?.id ?? '')
  const importHistory = () => show((close) => <HistoryDialog projectId={projectId()} onClose={close} />)
  // Loaded soon after the list is shown, so that neither the list nor the first click in it waits for them.
  onMount(() =>
    setTimeout(() => [ChatView, ArgumentDialog, ResultDialog].map((part) => part.preload()), preloadAfterMs),
  )
  const choices = () => [...runner.choices(), { label: 'Import past conversations…', choose: importHistory }]
  const inProject = createMemo(() => chats.all().filter((chat) => chat.projectId === projectId()))
  const listed = createMemo(() => inProject().toSorted((a, b) => b.updatedAt - a.updatedAt))
  const forest = createMemo(() => new Forest(inProject()))
  const newProject = () => {
    const project = projects.current()
    const isUnused = () => chats.isLoaded() && !inProject().some(({ preview }) => preview)
    return project?.path && !project.missing && (!project.trusted || isUnused()) ? project : undefined
  }

  async function newChat(): Promise<void> {
    // Leaves the open chat at once, so that what is typed next cannot land in it.
    const wasInChat = params.id !== undefined
    if (wasInChat) navigate('/chats')
    const { id } = await link.call('chats.create', { projectId: projectId() })
    // The agent starts while the chat opens, for a message that is pasted and sent at once.
    link.call('chat.warm', { id }).catch(() => {})
    navigate(`/chats/${id}`, { replace: wasInChat, state: { isNew: true } })
  }
  function closeOtherProjectsChat(): void {
    const open = chats.byId[params.id ?? '']
    if (open && open.projectId !== projectId()) navigate('/chats')
  }
  createEffect(on(projectId, closeOtherProjectsChat, { defer: true }))
  offerInPalette(choices)
  offerCommand(newChatKeys, 'New chat', newChat)

  return (
    <div class="chats" classList={{ 'has-open': params.id !== undefined }}>
      <Screen
        title="Chats"
        actions={
          <>
            <Button
              icon={SquarePen}
              title={keyLabel(newChatKeys)}
              disabled={!link.online() || !projects.current()?.path}
              onClick={newChat}
            >
              New chat
            </Button>
            <Show when={projects.current()?.isRepository}>
              <IconButton
                label="Chat in a new worktree"
                icon={GitBranchPlus}
                disabled={!link.online()}
                onClick={() => runner.askFor('worktree-new')}
              />
            </Show>
            <IconButton
              label="All chats"
              icon={Ellipsis}
              disabled={!link.online()}
              onClick={() => pick('All chats', choices)}
            />
          </>
        }
      >
        <InboxLink />
        <LostChats runner={runner} />
        <ChatList chats={listed()} forest={forest()} />
        <Show when={link.state() === 'offline'}>
          <Banner tone="warning" below>
            <p>
              To send messages, run <code>vibeward</code> in a terminal. This window reconnects by itself.
            </p>
          </Banner>
        </Show>
      </Screen>
      <Switch>
        <Match when={link.state() === 'unpaired'}>
          <EmptyState icon={MessagesSquare} title="Chats show once this browser is paired" />
        </Match>
        <Match when={params.id === 'inbox'}>
          <Inbox />
        </Match>
        <Match when={params.id} keyed>
          {(id) => <ChatView id={id} />}
        </Match>
        <Match when={newProject()} keyed>
          {(project) => <FirstRun project={project} onChat={newChat} onHistory={importHistory} />}
        </Match>
        <Match when={!projects.current()?.path}>
          <EmptyState icon={MessagesSquare} title="Chats need a folder">
            <p>
              An agent works in the project's folder. <a href="/settings/project">Link one in Settings</a>.
            </p>
          </EmptyState>
        </Match>
        <Match when={chats.isLoaded()}>
          <EmptyState icon={MessagesSquare} title="No chat is open">
            <p>
              Open one from the list, or start one with <kbd class="keycap">{keyLabel(newChatKeys)}</kbd>.
            </p>
            <Button icon={Import} disabled={!link.online()} onClick={importHistory}>
              Import past conversations
            </Button>
          </EmptyState>
        </Match>
      </Switch>
    </div>
  )
}
