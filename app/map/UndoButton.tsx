import Undo2 from 'lucide-solid/icons/undo-2'
import { useServices } from '../services'
import type { MapStore, UndoStep } from '../store/maps'
import { IconButton } from '../ui/Button'
import { ariaKeys, onShortcut } from '../ui/shortcuts'
import { toast, toastError } from '../ui/toast'

const shortcut = { key: 'z', mod: true }

/** Takes back this tab's changes to a map, last first. It brings Ctrl+Z with it. */
export function UndoButton(props: { projectId: string }) {
  const { maps } = useServices()
  const step = () => maps.lastStep(props.projectId)
  let undoing = Promise.resolve()

  async function undoLast(): Promise<void> {
    const last = step()
    if (!last) return
    await maps.undo(last)
    toast(`Undone: ${last.label}`)
  }
  // In turn, so that two quick presses undo two steps.
  const undo = () => void (undoing = undoing.then(undoLast).catch(toastError))

  onShortcut(shortcut, 'Undo the last change', undo)
  return (
    <IconButton
      data-repeats
      label="Undo last change"
      title={step() ? `Undo: ${step()?.label}` : 'Nothing to undo'}
      aria-keyshortcuts={ariaKeys(shortcut)}
      icon={Undo2}
      disabled={!step()}
      onClick={undo}
    />
  )
}

export function offerUndo(maps: MapStore, text: string, step: UndoStep): void {
  toast(text, { action: { label: 'Undo', run: () => maps.undo(step) } })
}
