import { createResource, Show } from 'solid-js'
import type { OpenChat } from '../open-chat'

export function ChatImage(props: { chat: OpenChat; name: string; alt?: string }) {
  const [url] = createResource(() => props.chat.call('chat.image', { name: props.name }).catch(() => ''), {
    initialValue: '',
  })
  return (
    <Show when={url.state === 'ready' && url()}>
      <img class="chat-image" src={url()} alt={props.alt ?? 'Attached'} />
    </Show>
  )
}
