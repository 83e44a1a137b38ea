import { createResource, createUniqueId, For } from 'solid-js'
import { useServices } from '../services'

/** A path on the bridge's machine, completed as it is typed. */
export function FolderInput(props: { value: string; required?: boolean; onInput: (path: string) => void }) {
  const { link } = useServices()
  const listId = createUniqueId()
  const [folders] = createResource(
    () => props.value,
    (typed) => link.call('projects.completeFolder', { typed }).catch(() => []),
    { initialValue: [] },
  )
  return (
    <>
      <input
        class="mono"
        list={listId}
        placeholder="~/code/my-project"
        autocomplete="off"
        spellcheck={false}
        required={props.required}
        value={props.value}
        onInput={(event) => props.onInput(event.currentTarget.value)}
      />
      <datalist id={listId}>
        <For each={folders.latest}>{(folder) => <option value={folder} />}</For>
      </datalist>
    </>
  )
}
