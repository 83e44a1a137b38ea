import FolderInput from 'virtual:icons/folder-input'
import { lazy } from 'solid-js'
import { Button } from '../ui/Button'
import { createDialogSlot } from '../ui/dialog-slot'

const ImportDialog = lazy(() => import('./ImportDialog'))

export function ImportButton(props: { projectId: string }) {
  const show = createDialogSlot()
  const open = () => show((close) => <ImportDialog projectId={props.projectId} onClose={close} />)
  return (
    <Button icon={FolderInput} onClick={open}>
      Import
    </Button>
  )
}
