import './Receipt.css'
import { Show } from 'solid-js'
import type { RunningCheck as Running } from '#core/rules/passes'

/** A rule's command, while it runs after a turn. */
export function RunningCheck(props: { running: Running }) {
  return (
    <>
      <p class="activity">
        <strong>Checking</strong>
        <code class="grow truncate">{props.running.command}</code>
      </p>
      <Show when={props.running.output}>
        <pre class="check-output live" aria-live="off">
          {props.running.output}
        </pre>
      </Show>
    </>
  )
}
