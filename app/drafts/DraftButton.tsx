import ShieldCheck from 'virtual:icons/shield-check'
import { createSignal, lazy, Show } from 'solid-js'
import { useServices } from '../services'
import { Button } from '../ui/Button'

const DraftDialog = lazy(() => import('./DraftDialog'))

export function DraftButton(props: { projectId: string }) {
  const { link } = useServices()
  const [open, setOpen] = createSignal(false)
  return (
    <>
      <Button icon={ShieldCheck} disabled={!link.online()} onClick={() => setOpen(true)}>
        Draft rules
      </Button>
      <Show when={open() && props.projectId} keyed>
        {(projectId) => <DraftDialog projectId={projectId} onClose={() => setOpen(false)} />}
      </Show>
    </>
  )
}
