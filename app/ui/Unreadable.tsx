import './Unreadable.css'
import { For, Show } from 'solid-js'
import { counted } from '#core/text/numbers'
import { Banner } from './Banner'

/** What an import had to leave out, and why. */
export function UnreadableList(props: { noun: string; all: { source: string; reason: string }[] }) {
  return (
    <Show when={props.all.length > 0}>
      <Banner tone="warning" inset>
        <details class="unreadable" open={props.all.length <= 3}>
          <summary>{counted(props.all.length, props.noun)} could not be read</summary>
          <ul tabindex="0">
            <For each={props.all}>
              {({ source, reason }) => (
                <li>
                  <code>{source}</code> {reason}
                </li>
              )}
            </For>
          </ul>
        </details>
      </Banner>
    </Show>
  )
}
