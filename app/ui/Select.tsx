import { For } from 'solid-js'
import { toastError } from './toast'

interface SelectProps<Value extends string> {
  label: string
  options: readonly Value[]
  value: Value
  /** If a returned promise fails, the person is told and the choice goes back. */
  onChange: (value: Value) => unknown
  /** How an option reads, if not as its value. */
  nameOf?: (value: Value) => string
  title?: string
  disabled?: boolean
}

export function Select<Value extends string>(props: SelectProps<Value>) {
  async function choose(select: HTMLSelectElement): Promise<void> {
    try {
      await props.onChange(select.value as Value)
    } catch (error) {
      select.value = props.value
      toastError(error)
    }
  }
  return (
    <select
      aria-label={props.label}
      title={props.title}
      disabled={props.disabled}
      onChange={(event) => void choose(event.currentTarget)}
    >
      <For each={props.options}>
        {(option) => (
          <option value={option} selected={option === props.value}>
            {props.nameOf?.(option) ?? option}
          </option>
        )}
      </For>
    </select>
  )
}
