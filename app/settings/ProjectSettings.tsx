import { createSignal, Show } from 'solid-js'
import type { Project } from '#core/protocol/project-calls'
import { AddProjectForm } from '../projects/AddProjectForm'
import { FolderInput } from '../projects/FolderInput'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { Card } from '../ui/Card'
import { Field } from '../ui/Field'
import { Form } from '../ui/Form'
import { toast } from '../ui/toast'
import { OptionList } from './OptionList'

export function ProjectSettings() {
  const { projects } = useServices()
  return (
    <Show when={projects.current()} keyed fallback={<AddProjectForm />}>
      {(project) => <ProjectCards project={project} />}
    </Show>
  )
}

function ProjectCards(props: { project: Project }) {
  const { link, projects } = useServices()
  const { id } = props.project
  // Only what was typed here is saved: the other field follows what other browsers do to it.
  const [typedName, setName] = createSignal<string>()
  const [typedPath, setPath] = createSignal<string>()

  async function save(): Promise<void> {
    const [name, path] = [typedName()?.trim(), typedPath()?.trim()]
    if (name === '') throw new Error('A name is required.')
    if (path === '' && props.project.path) throw new Error('A folder is required.')
    if (name) await link.call('projects.rename', { id, name })
    setName()
    if (path && path !== props.project.path) await link.call('projects.link', { id, path })
    setPath()
    toast('Project saved')
  }

  async function remove(): Promise<void> {
    const { name, path } = props.project
    await link.call('projects.forget', { id })
    const undo = () => link.call('projects.bringBack', { id }).then(() => projects.open(id))
    const wayBack = path ? ' Add its folder again to get its spec map and chats back.' : ''
    toast(`Removed ${name}.${wayBack}`, { action: { label: 'Undo', run: undo } })
  }

  return (
    <>
      <Card title="Name and folder">
        <Form onSubmit={save}>
          <Field label="Name">
            <input
              aria-required="true"
              maxLength={200}
              value={typedName() ?? props.project.name}
              onInput={(event) => setName(event.currentTarget.value)}
            />
          </Field>
          <Field
            label="Project folder"
            hint={
              props.project.path ? 'After moving the project, link its new place here.' : 'Chats need one.'
            }
          >
            <FolderInput value={typedPath() ?? props.project.path ?? ''} onInput={setPath} />
          </Field>
          <div class="row end">
            <Button type="submit">Save</Button>
          </div>
        </Form>
      </Card>
      <OptionList page="project" />
      <Show when={props.project.trusted}>
        <Card
          title="Trust"
          actions={
            <Button onClick={() => link.call('projects.trust', { id, trusted: false })}>Stop trusting</Button>
          }
        >
          <p class="muted">Agents, git, and the project's own hooks and plugins may run in this folder.</p>
        </Card>
      </Show>
      <Card
        title="Remove"
        actions={
          <Button variant="danger" onClick={remove}>
            Remove project
          </Button>
        }
      >
        <p class="muted">
          {props.project.path
            ? 'Takes the project off the list. Its files, chats and spec map are kept.'
            : 'Takes the project off the list. It has no folder to add it again by, so only Undo brings its spec map back.'}
        </p>
      </Card>
    </>
  )
}
