import './versions.css'
import { createResource, createSignal, For, lazy, Show } from 'solid-js'
import type { RecordOf } from '#core/map/records'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { dateAndTime } from '../ui/time'

const LongMarkdown = lazy(() => import('../ui/LongMarkdown'))

/** The earlier versions of a node, phase or ticket. */
export function VersionHistory<Kept extends RecordOf<'node' | 'phase' | 'ticket'>>(props: {
  projectId: string
  record: Kept
  onRestore: (version: Kept) => Promise<void>
}) {
  const { maps } = useServices()
  const [versions] = createResource(() => maps.history<Kept>(props.projectId, props.record))
  return (
    <ol class="stack" aria-label="Earlier versions">
      <For
        each={versions()}
        fallback={versions() && <li class="muted">There are no earlier versions yet.</li>}
      >
        {(version, at) => {
          const [open, setOpen] = createSignal(at() === 0)
          return (
            <li class="version">
              <details open={open()} onToggle={(event) => setOpen(event.currentTarget.open)}>
                <summary class="truncate">
                  {dateAndTime(version.updatedAt)} <span class="muted">{version.name}</span>
                </summary>
                <Show when={open()}>
                  <LongMarkdown text={version.content} />
                </Show>
              </details>
              <Button onClick={() => props.onRestore(version)}>Restore</Button>
            </li>
          )
        }}
      </For>
    </ol>
  )
}
