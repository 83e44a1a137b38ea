import { Show } from 'solid-js'
import type { OpenChat } from '../open-chat'

export function ChatImage(props: { chat: OpenChat; name: string; alt?: string }) {
  const url = props.chat.query('chat.image', () => ({ name: props.name }))
  return (
    <Show when={url.value()}>
      <img class="chat-image" src={url.value()} alt={props.alt ?? 'Attached'} />
    </Show>
  )
}
