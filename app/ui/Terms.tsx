import './Terms.css'
import { For, type JSX } from 'solid-js'

/** Names, each with its value beside it. One whose value is `false` is left out. */
export function Terms(props: { class?: string; terms: [name: string, value: JSX.Element][] }) {
  return (
    <dl class={`terms ${props.class ?? ''}`}>
      <For each={props.terms.filter(([, value]) => value !== false)}>
        {([name, value]) => [<dt class="muted">{name}</dt>, <dd>{value}</dd>]}
      </For>
    </dl>
  )
}
