import Redo2 from 'virtual:icons/redo-2'
import Undo2 from 'virtual:icons/undo-2'
import { useServices } from '../services'
import type { MapStore } from '../store/maps'
import { IconButton } from '../ui/Button'
import { ariaKeys, onShortcut } from '../ui/shortcuts'
import { toast, toastError } from '../ui/toast'

/** Undo and Redo for this tab's changes to a map, with their keyboard shortcuts. */
export function UndoButton(props: { projectId: string }) {
  const { maps } = useServices()

  function button(verb: 'Undo' | 'Redo', next: () => string | undefined, take: MapStore['redo']) {
    async function run(): Promise<void> {
      const step = await take(props.projectId)
      if (step) toast(`${verb === 'Undo' ? 'Undone' : 'Redone'}: ${step.label}`)
    }
    const shortcut = { key: 'z', mod: true, shift: verb === 'Redo' }
    // Not awaited, so that two quick presses take two steps.
    const press = () => void run().catch(toastError)
    onShortcut(shortcut, `${verb} the last change`, press)
    return (
      <IconButton
        data-repeats
        label={`${verb} last change`}
        title={next() ? `${verb}: ${next()}` : `Nothing to ${verb.toLowerCase()}`}
        aria-keyshortcuts={ariaKeys(shortcut)}
        icon={verb === 'Undo' ? Undo2 : Redo2}
        disabled={!next()}
        onClick={press}
      />
    )
  }

  return (
    <>
      {button('Undo', () => maps.toUndo(props.projectId), maps.undoLast)}
      {button('Redo', () => maps.toRedo(props.projectId), maps.redo)}
    </>
  )
}
