import './Picker.css'
import { createMemo, createSignal, Show } from 'solid-js'
import { ChoiceList, createChoiceCursor, type Choice } from './ChoiceList'
import { Dialog } from './Dialog'
import { toastError } from './toast'

const mostShown = 100

/** A list to filter by typing and choose from: menus, switchers and the command palette. */
export function Picker(props: { label: string; about?: string; choices: Choice[]; onClose: () => void }) {
  const [typed, setTyped] = createSignal('')
  const matching = createMemo(() => {
    const words = typed().toLowerCase().split(/\s+/)
    const hasWords = (text: string) => words.every((word) => text.toLowerCase().includes(word))
    const { choices } = props
    const byLabel = choices.filter(({ label }) => hasWords(label))
    const byDetail = choices.filter(({ label, detail }) => hasWords(`${label} ${detail ?? ''}`))
    return [...new Set([...byLabel, ...byDetail])].slice(0, mostShown)
  })
  const cursor = createChoiceCursor(matching, (choice) => {
    props.onClose()
    Promise.resolve().then(choice.choose).catch(toastError)
  })

  return (
    <Dialog title={props.label} shape="picker" onClose={props.onClose}>
      <div>
        <Show when={props.about}>
          <p class="picker-about">{props.about}</p>
        </Show>
        <input
          class="picker-input"
          role="combobox"
          aria-label={props.label}
          aria-expanded="true"
          aria-controls={cursor.listId}
          aria-activedescendant={cursor.activeId()}
          placeholder={`${props.label}…`}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => cursor.press(event)}
        />
        <ChoiceList label={props.label} cursor={cursor} />
        <Show when={matching().length === 0}>
          <p class="picker-empty muted">Nothing matches.</p>
        </Show>
      </div>
    </Dialog>
  )
}
