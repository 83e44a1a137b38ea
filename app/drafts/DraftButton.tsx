import ShieldCheck from 'virtual:icons/shield-check'
import { lazy } from 'solid-js'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { createDialogSlot } from '../ui/dialog-slot'

const DraftDialog = lazy(() => import('./DraftDialog'))

export function DraftButton(props: { projectId: string }) {
  const { link } = useServices()
  const show = createDialogSlot()
  const open = () => show((close) => <DraftDialog projectId={props.projectId} onClose={close} />)
  return (
    <Button icon={ShieldCheck} disabled={!link.online()} onClick={open}>
      Draft rules
    </Button>
  )
}
