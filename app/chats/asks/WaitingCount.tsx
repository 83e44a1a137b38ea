import { useNavigate } from '@solidjs/router'
import { useServices } from '../../services'
import { offerInPalette } from '../../ui/palette'
import { Count } from '../../ui/Count'

/** Always in the sidebar, so it is also what offers the inbox on every screen. */
export default function WaitingCount() {
  const { chats } = useServices()
  const navigate = useNavigate()
  offerInPalette(() =>
    chats.waiting().length > 0
      ? [
          {
            label: 'Inbox',
            detail: `${chats.waiting().length} waiting`,
            choose: () => navigate('/chats/inbox'),
          },
        ]
      : [],
  )
  return <Count of={chats.waiting().length} />
}
