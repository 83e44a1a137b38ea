import { A } from '@solidjs/router'
import InboxIcon from 'virtual:icons/inbox'
import { useServices } from '../../services'
import { Count } from '../../ui/Count'

export function InboxLink() {
  const { chats } = useServices()
  return (
    <A href="/chats/inbox" class="inbox-link link-row row">
      <InboxIcon aria-hidden="true" />
      <span class="grow">Inbox</span>
      <Count of={chats.waiting().length + chats.ready().length} />
    </A>
  )
}
