import { useNavigate } from '@solidjs/router'
import { useServices } from '../../services'
import { offerInPalette } from '../../ui/palette'
import { Count } from '../../ui/Count'

/** Always in the sidebar, so it is also what offers the inbox on every screen. */
export default function WaitingCount() {
  const { chats } = useServices()
  const navigate = useNavigate()
  const count = () => chats.waiting().length
  const open = () => navigate('/chats/inbox')
  offerInPalette(() => (count() > 0 ? [{ label: 'Inbox', detail: `${count()} waiting`, choose: open }] : []))
  return <Count of={count()} />
}
