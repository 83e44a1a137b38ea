import { createSignal, Show } from 'solid-js'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { Field } from '../ui/Field'
import { Form } from '../ui/Form'
import { toast } from '../ui/toast'
import { FolderInput } from './FolderInput'

export function AddProjectForm(props: { onDone?: () => void }) {
  const { link, projects } = useServices()
  const [wantsFolder, setWantsFolder] = createSignal(true)
  const [path, setPath] = createSignal('')
  const [name, setName] = createSignal('')
  const withFolder = () => wantsFolder() && link.online()

  async function addFolder(): Promise<void> {
    const known = projects.all.map(({ id }) => id)
    const typed = path().trim()
    const project = await link.call('projects.add', { path: typed })
    projects.open(project.id)
    const lastName = (folder = '') => folder.split(/[/\\]/).findLast(Boolean)
    const isItself = lastName(typed) === lastName(project.path)
    if (known.includes(project.id))
      toast(
        `That folder ${isItself ? 'is' : 'is part of'} ${project.name}, which you have already. It is open now.`,
      )
    else if (!isItself) toast(`That folder is part of ${project.path}, so that was added.`)
  }

  async function add(): Promise<void> {
    if (withFolder()) await addFolder()
    else await projects.createWithoutFolder(name().trim())
    props.onDone?.()
  }

  return (
    <Form onSubmit={add}>
      <Show
        when={withFolder()}
        fallback={
          <Field label="Name" hint="You can write its spec map now and link a folder later, in Settings.">
            <input
              required
              pattern=".*\S.*"
              maxLength={200}
              onInput={(event) => setName(event.currentTarget.value)}
            />
          </Field>
        }
      >
        <Field label="Project folder" hint="Nothing runs in it until you trust it.">
          <FolderInput required value={path()} onInput={setPath} />
        </Field>
      </Show>
      <div class="row end">
        <Show when={link.online()}>
          <Button variant="quiet" onClick={() => setWantsFolder(!wantsFolder())}>
            {wantsFolder() ? 'Start without a folder' : 'Use a folder'}
          </Button>
        </Show>
        <Button type="submit" variant="primary">
          Add project
        </Button>
      </div>
    </Form>
  )
}
