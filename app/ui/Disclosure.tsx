import './Disclosure.css'
import ChevronRight from 'virtual:icons/chevron-right'
import { createSignal, Show, type JSX } from 'solid-js'

/** A line that unfolds. What is inside is made only while it is open. */
export function Disclosure(props: {
  summary: JSX.Element
  /** An icon button at the end of the line. */
  action?: JSX.Element
  class?: string
  startsOpen?: boolean
  children: JSX.Element
}) {
  const [chosen, setOpen] = createSignal<boolean | undefined>(props.startsOpen || undefined)
  const open = () => chosen() ?? props.startsOpen ?? false
  return (
    <div class={`disclosure ${props.class ?? ''}`}>
      <button type="button" data-repeats aria-expanded={open()} onClick={() => setOpen(!open())}>
        <ChevronRight aria-hidden="true" />
        {props.summary}
      </button>
      {props.action}
      <Show when={open()}>
        <div class="disclosure-body">{props.children}</div>
      </Show>
    </div>
  )
}
