import './projects.css'
import ChevronsUpDown from 'virtual:icons/chevrons-up-down'
import { createSignal, Show } from 'solid-js'
import { useServices } from '../services'
import { Dialog } from '../ui/Dialog'
import { Picker } from '../ui/Picker'
import { AddProjectForm } from './AddProjectForm'

export function ProjectSwitcher() {
  const { projects } = useServices()
  const [shown, setShown] = createSignal<'list' | 'form'>()
  const name = () => projects.current()?.name ?? 'Vibeward'
  const choices = () => [
    ...projects.all.map((project) => ({
      label: project.name,
      detail: project.path ?? 'No folder',
      choose: () => projects.open(project.id),
    })),
    { label: 'Add project', choose: () => setShown('form') },
  ]

  return (
    <>
      <button
        type="button"
        class="project-switcher"
        aria-label={`Switch project: ${name()}`}
        aria-haspopup="dialog"
        onClick={() => setShown('list')}
      >
        <img src="/icon.svg" alt="" width="20" height="20" />
        <span class="truncate">{name()}</span>
        <ChevronsUpDown aria-hidden="true" />
      </button>
      <Show when={shown() === 'list'}>
        <Picker label="Switch project" choices={choices()} onClose={() => setShown()} />
      </Show>
      <Show when={shown() === 'form'}>
        <Dialog title="Add a project" onClose={() => setShown()}>
          <AddProjectForm onDone={() => setShown()} />
        </Dialog>
      </Show>
    </>
  )
}
