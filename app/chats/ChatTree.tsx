import './ChatTree.css'
import { A } from '@solidjs/router'
import ChevronRight from 'virtual:icons/chevron-right'
import CircleStop from 'virtual:icons/circle-stop'
import { createMemo, createSignal, Index, Show } from 'solid-js'
import { dollars, tokenCount } from '#core/chat/reply/footers'
import { Forest, type TreeNode } from '#core/chat/orchestration/tree'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { counted } from '#core/text/numbers'
import { useServices } from '../services'
import { offerInPalette } from '../ui/palette'
import { isWaiting, titleOf } from '../store/chat-index'
import { IconButton } from '../ui/Button'
import { toast } from '../ui/toast'
import { AllChangedFiles } from './changes/ChangedFiles'
import { chatStatusName, StatusMark } from './StatusMark'

// Outside the component, so that it stays open from one chat of a tree to the next.
const [isOpen, setOpen] = createSignal(false)

/** Codex names no price. */
const spentBy = ({ cost, tokens }: ChatSummary) =>
  cost > 0 ? dollars(cost) : tokens ? `${tokenCount(tokens)} tokens` : ''

/** The chat's orchestrators and workers, with their current status. Shows nothing for a chat that has none. */
export function ChatTree(props: { id: string }) {
  const { chats, link } = useServices()
  const nodes = createMemo(() => {
    const own = chats.byId[props.id]
    const inProject = chats.all().filter(({ projectId }) => projectId === own?.projectId)
    return own ? new Forest(inProject).treeOf(own.path) : []
  })
  const members = () => nodes().flatMap(({ chat, isRepeat }) => (chat && !isRepeat ? [chat] : []))
  const totals = () => {
    const live = link.online() ? members() : []
    const [responding, waiting, failed] = [
      live.filter(({ status }) => status === 'responding').length,
      live.filter(isWaiting).length,
      live.filter(({ status }) => status === 'error').length,
    ]
    const cost = members().reduce((sum, chat) => sum + chat.cost, 0)
    return [
      responding > 0 && `${responding} responding`,
      waiting > 0 && `${waiting} waiting`,
      failed > 0 && `${failed} failed`,
      cost > 0 && dollars(cost),
    ].filter(Boolean)
  }
  offerInPalette(() =>
    nodes().length > 1
      ? [{ label: `${isOpen() ? 'Hide' : 'Show'} the tree of chats`, choose: () => setOpen(!isOpen()) }]
      : [],
  )

  return (
    <Show when={nodes().length > 1}>
      <section class="chat-tree disclosure" aria-label="Tree of chats">
        <button type="button" aria-expanded={isOpen()} onClick={() => setOpen(!isOpen())}>
          <ChevronRight aria-hidden="true" />
          <strong>Tree of {counted(members().length, 'chat')}</strong>
          <span class="grow truncate muted">{totals().join(' · ')}</span>
        </button>
        <Show when={isOpen()}>
          <ul>
            <Index each={nodes()}>
              {(node) => (
                <li style={{ '--depth': node().depth }} classList={{ here: node().chat?.id === props.id }}>
                  <Show
                    when={!node().isRepeat && node().chat}
                    keyed
                    fallback={
                      <p class="truncate muted">
                        {node().path} ({node().isRepeat ? 'shown above' : 'missing'})
                      </p>
                    }
                  >
                    {(chat) => <Member chat={chat} node={node()} />}
                  </Show>
                </li>
              )}
            </Index>
          </ul>
        </Show>
      </section>
    </Show>
  )
}

function Member(props: { chat: ChatSummary; node: TreeNode<ChatSummary> }) {
  const { link } = useServices()
  const fileCount = () => props.chat.changes?.count ?? 0
  const [showsFiles, setShowsFiles] = createSignal(false)
  const status = () => (link.online() ? props.chat.status : undefined)
  const title = () => titleOf(props.chat, props.node.task)

  async function cancel(): Promise<void> {
    const { message } = await link.call('chat.command', { id: props.chat.id, name: 'cancel-tree' })
    if (message) toast(message)
  }

  return (
    <>
      <div class="row">
        <span class="tree-mark" aria-hidden="true">
          <StatusMark status={status() ?? 'idle'} />
        </span>
        <A class="grow truncate" href={`/chats/${props.chat.id}`} title={props.chat.path}>
          {title()}
          <Show when={props.chat.hasTitle && props.node.task}>
            {(task) => <span class="muted"> {task()}</span>}
          </Show>
        </A>
        <span class="row tree-facts muted small">
          <span>{props.chat.agent}</span>
          <span data-status={status()}>{status() && (chatStatusName(props.chat.status) ?? 'Idle')}</span>
          <span>
            <Show when={fileCount() > 0}>
              <button type="button" aria-expanded={showsFiles()} onClick={() => setShowsFiles(!showsFiles())}>
                {counted(fileCount(), 'file')}
              </button>
            </Show>
          </span>
          <span>{spentBy(props.chat)}</span>
        </span>
        <IconButton
          label={`Cancel ${title()} and all below it`}
          icon={CircleStop}
          disabled={!link.online()}
          onClick={cancel}
        />
      </div>
      <Show when={showsFiles()}>
        <div class="tree-files changed-files">
          <AllChangedFiles chat={props.chat} />
        </div>
      </Show>
    </>
  )
}
