import './projects.css'
import ChevronsUpDown from 'virtual:icons/chevrons-up-down'
import { useServices } from '../services'
import { Dialog } from '../ui/Dialog'
import { createDialogSlot } from '../ui/dialog-slot'
import { createPicker } from '../ui/Picker'
import { AddProjectForm } from './AddProjectForm'

export function ProjectSwitcher() {
  const { projects } = useServices()
  const show = createDialogSlot()
  const pick = createPicker()
  const addForm = (close: () => void) => (
    <Dialog title="Add a project" onClose={close}>
      <AddProjectForm onDone={close} />
    </Dialog>
  )
  const name = () => projects.current()?.name ?? 'Vibeward'
  const choices = () => [
    ...projects.all.map((project) => ({
      label: project.name,
      detail: project.path ?? 'No folder',
      choose: () => projects.open(project.id),
    })),
    { label: 'Add project', choose: () => show(addForm) },
  ]

  return (
    <button
      type="button"
      class="project-switcher"
      aria-label={`Switch project: ${name()}`}
      aria-haspopup="dialog"
      onClick={() => pick('Switch project', choices)}
    >
      <img src="/icon.svg" alt="" width="20" height="20" />
      <span class="truncate">{name()}</span>
      <ChevronsUpDown aria-hidden="true" />
    </button>
  )
}
