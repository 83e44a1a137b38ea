import './Picker.css'
import { createMemo, createSignal, Show } from 'solid-js'
import { ChoiceList, createChoiceCursor, type Choice } from './ChoiceList'
import { Dialog } from './Dialog'
import { createDialogSlot } from './dialog-slot'
import { toastError } from './toast'

const mostShown = 100

interface PickerProps {
  label: string
  placeholder?: string
  choices: Choice[]
  /** With this, the caller does the matching, and every choice is shown. */
  onInput?: (typed: string) => void
  onClose: () => void
}

/** Gives a function that opens a picker. */
export function createPicker() {
  const show = createDialogSlot()
  return (label: string, choices: () => Choice[]) =>
    show((close) => <Picker label={label} choices={choices()} onClose={close} />)
}

/** A list to filter by typing and choose from: menus, switchers and the command palette. */
export function Picker(props: PickerProps) {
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
        <input
          class="picker-input"
          role="combobox"
          aria-label={props.label}
          aria-expanded="true"
          aria-controls={cursor.listId}
          aria-activedescendant={cursor.activeId()}
          placeholder={props.placeholder ?? `${props.label}…`}
          onInput={(event) => (props.onInput ?? setTyped)(event.currentTarget.value)}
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
