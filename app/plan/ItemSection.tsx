import type { JSX } from 'solid-js'

export function ItemSection(props: {
  title: string
  note?: JSX.Element
  actions?: JSX.Element
  children: JSX.Element
}) {
  return (
    <section class="item-section" aria-label={props.title}>
      <header class="row">
        <h2>{props.title}</h2>
        <span class="grow muted small">{props.note}</span>
        {props.actions}
      </header>
      {props.children}
    </section>
  )
}
