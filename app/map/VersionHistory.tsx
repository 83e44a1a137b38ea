import './versions.css'
import { createResource, createSignal, For, Show } from 'solid-js'
import type { MapHeads } from '#core/map/map-heads'
import { differingFields, restored, type Versioned } from '#core/map/versions'
import { capitalized } from '#core/text/capitalized'
import { diffText } from '#core/text/diff-text'
import { useServices } from '../services'
import type { UndoStep } from '../store/maps'
import { Button } from '../ui/Button'
import { DiffView } from '../ui/DiffView'
import { dateAndTime } from '../ui/time'
import { fieldName, valueText } from './field-words'

interface VersionHistoryProps {
  projectId: string
  record: Versioned
  /** To name the records that it refers to. */
  heads?: MapHeads
  onRestored: (step: UndoStep) => void
}

/** The earlier versions of a node, phase or ticket, each as what restoring it would change. */
export default function VersionHistory(props: VersionHistoryProps) {
  const { maps } = useServices()
  const [versions] = createResource(() => maps.history<Versioned>(props.projectId, props.record))
  const differing = () => versions()?.filter((version) => differingFields(props.record, version).length > 0)

  async function restore(version: Versioned): Promise<void> {
    const base = props.record
    const next = restored(base, version)
    const step = await maps.save(props.projectId, `Restore ${next.name}`, [{ base, next }])
    props.onRestored(step)
    maps.offerUndo(`Restored ${next.name}${step.afterUndo ? ', over what you had typed' : ''}`, step)
  }

  return (
    <ol class="stack" aria-label="Earlier versions">
      <For
        each={differing()}
        fallback={versions() && <li class="muted">There are no earlier versions yet.</li>}
      >
        {(version, at) => {
          const [open, setOpen] = createSignal(at() === 0)
          const fields = () => differingFields(props.record, version)
          return (
            <li class="version">
              <details open={open()} onToggle={(event) => setOpen(event.currentTarget.open)}>
                <summary class="truncate">
                  {dateAndTime(version.updatedAt)} {version.name}{' '}
                  <span class="muted">Restores the {fields().map(fieldName).join(', ')}</span>
                </summary>
                <For each={open() && fields()}>
                  {(field) => (
                    <Difference
                      field={field}
                      now={props.record[field]}
                      earlier={version[field]}
                      heads={props.heads}
                    />
                  )}
                </For>
              </details>
              <Button onClick={() => restore(version)}>Restore</Button>
            </li>
          )
        }}
      </For>
    </ol>
  )
}

function Difference(props: { field: string; now: unknown; earlier: unknown; heads?: MapHeads }) {
  const hasLines = () => props.field === 'content' || [props.now, props.earlier].some(Array.isArray)
  const text = (value: unknown) => valueText(props.field, value, props.heads) || 'None'
  const lines = (value: unknown) =>
    [value || []]
      .flat()
      .map((item) => `${text(item)}\n`)
      .join('')
  return (
    <div class="version-field">
      <h3>{capitalized(fieldName(props.field))}</h3>
      <Show when={hasLines()} fallback={<p>{`${text(props.now)} → ${text(props.earlier)}`}</p>}>
        <DiffView diff={diffText(lines(props.now), lines(props.earlier), { context: 2 })} />
      </Show>
    </div>
  )
}
