import './EmptyState.css'
import type { Icon } from 'virtual:icons'
import { Show, type JSX } from 'solid-js'
import { Dynamic } from 'solid-js/web'

/** Says why there is nothing here, and what to do next. */
export function EmptyState(props: { title: string; icon?: Icon; children?: JSX.Element }) {
  return (
    <div class="empty-state">
      <Show when={props.icon}>{(icon) => <Dynamic component={icon()} aria-hidden="true" />}</Show>
      <h2>{props.title}</h2>
      {props.children}
    </div>
  )
}

export function NoMatch(props: { noun: string }) {
  return (
    <EmptyState title={`No ${props.noun} matches the filter`}>
      <p>
        Clear the filter, or <a href="/search">search the full text</a>.
      </p>
    </EmptyState>
  )
}
