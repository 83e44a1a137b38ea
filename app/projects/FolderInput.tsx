import { createUniqueId, For } from 'solid-js'
import { useServices } from '../services'

/** A path on the bridge's machine, completed as it is typed. */
export function FolderInput(props: { value: string; required?: boolean; onInput: (path: string) => void }) {
  const { link } = useServices()
  const listId = createUniqueId()
  const folders = link.query('projects.completeFolder', () => ({ typed: props.value }))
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
        <For each={folders.value()}>{(folder) => <option value={folder} />}</For>
      </datalist>
    </>
  )
}
