import FolderInput from 'virtual:icons/folder-input'
import { createSignal, lazy, Show } from 'solid-js'
import { Button } from '../ui/Button'

const ImportDialog = lazy(() => import('./ImportDialog'))

export function ImportButton(props: { projectId: string }) {
  const [open, setOpen] = createSignal(false)
  return (
    <>
      <Button icon={FolderInput} onClick={() => setOpen(true)}>
        Import
      </Button>
      <Show when={open() && props.projectId} keyed>
        {(projectId) => <ImportDialog projectId={projectId} onClose={() => setOpen(false)} />}
      </Show>
    </>
  )
}
