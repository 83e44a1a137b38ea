import X from 'virtual:icons/x'
import { createEffect, For, Show } from 'solid-js'
import type { QueuedMessage } from '#core/protocol/chat-calls'
import { Badge } from '../../ui/Badge'
import { Button, IconButton } from '../../ui/Button'
import { isEnter } from '../../ui/shortcuts'
import { toastError } from '../../ui/toast'
import type { OpenChat } from '../open-chat'

/** Messages that go out when the running turn ends. */
export function Queue(props: { chat: OpenChat; queue: QueuedMessage[] }) {
  return <For each={props.queue}>{(message) => <Queued chat={props.chat} message={message} />}</For>
}

/**
 * A queued message that can be edited. It is held while it has the focus and, once changed, until the person releases
 * it.
 */
function Queued(props: { chat: OpenChat; message: QueuedMessage }) {
  const { chat, message } = props
  let box!: HTMLTextAreaElement
  let isOnlyVisited = false
  const isFixed = () => message.steering || message.from !== undefined
  const save = (text: string, held?: boolean) =>
    chat.call('chat.editQueued', { messageId: message.id, text, held })
  const hold = () => void save(box.value, true).catch(toastError)
  const label = () =>
    message.steering ? 'Sending' : message.from ? 'From a chat' : message.held ? 'Held' : 'Queued'

  function release(text = box.value): Promise<void> {
    isOnlyVisited = false
    return save(text)
  }

  async function steer(): Promise<void> {
    if (!isFixed()) await release()
    await chat.call('chat.steer', { messageId: message.id })
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!isEnter(event) || isFixed()) return
    event.preventDefault()
    release().catch(toastError)
    document.querySelector<HTMLElement>('.composer textarea')?.focus()
  }

  // Not while it is typed in: the bridge's echo of an earlier key would move the caret.
  createEffect(() => {
    const { text } = message
    if (document.activeElement !== box || !document.hasFocus()) box.value = text
  })

  return (
    <div
      class="queued row wrap"
      onFocusOut={({ currentTarget, relatedTarget }) => {
        const hasLeft = document.hasFocus() && !currentTarget.contains(relatedTarget as Node | null)
        if (hasLeft && isOnlyVisited) release().catch(toastError)
      }}
    >
      <Badge title={message.from} tone={message.held ? 'warning' : undefined}>
        {label()}
      </Badge>
      <textarea
        ref={box}
        aria-label="Queued text"
        rows={1}
        readOnly={isFixed()}
        onFocus={() => {
          if (isFixed() || message.held) return
          isOnlyVisited = true
          hold()
        }}
        onInput={() => {
          isOnlyVisited = false
          hold()
        }}
        onKeyDown={onKeyDown}
      />
      <Show when={!message.steering}>
        <Show when={message.held}>
          <Button variant="quiet" title="Enter" onClick={() => release()}>
            {chat.isResponding() ? 'Queue it' : 'Send it'}
          </Button>
        </Show>
        <Show when={chat.isResponding() && !chat.state()?.cannotSteer}>
          <Button variant="quiet" title="Give it to the agent now" onClick={steer}>
            Steer now
          </Button>
        </Show>
        <IconButton label="Remove from the queue" icon={X} onClick={() => release('')} />
      </Show>
    </div>
  )
}
