import { Show } from 'solid-js'
import { nodeTypes, scopeLevels } from '#core/map/choices'
import type { MapNode } from '#core/map/records'
import { capitalized } from '#core/text/capitalized'
import { Field } from '../ui/Field'
import { Select } from '../ui/Select'

export function NodeFields(props: { node: MapNode; onChange: (fields: Partial<MapNode>) => void }) {
  // Only an import gives a summary, and the field must not vanish as it is emptied.
  const hasSummary = props.node.summary !== undefined
  return (
    <>
      <Field label="Name">
        <input
          aria-required="true"
          value={props.node.name}
          onInput={(event) => props.onChange({ name: event.currentTarget.value })}
        />
      </Field>
      <div class="node-fields">
        <Field label="Type">
          <Select
            label="Type"
            options={nodeTypes}
            value={props.node.type}
            disabled={props.node.mirrors !== undefined}
            onChange={(type) => props.onChange({ type })}
          />
        </Field>
        <Field label="Scope Level">
          <Select
            label="Scope Level"
            options={scopeLevels}
            nameOf={capitalized}
            value={props.node.scopeLevel}
            onChange={(scopeLevel) => props.onChange({ scopeLevel })}
          />
        </Field>
        <Field label="Scope Name">
          <input
            placeholder="Such as auth"
            value={props.node.scopeName}
            onInput={(event) => props.onChange({ scopeName: event.currentTarget.value })}
          />
        </Field>
      </div>
      <Show when={hasSummary}>
        <Field label="Summary" hint="Agents see this in the map. Left empty, they see the first line.">
          <input
            value={props.node.summary ?? ''}
            onInput={(event) => props.onChange({ summary: event.currentTarget.value || undefined })}
          />
        </Field>
      </Show>
      <Show when={props.node.mirrors}>
        <p class="muted small">
          This node is part of the Spec Editor. What you write here is saved there too.
        </p>
      </Show>
      <Show when={props.node.type === 'rule'}>
        <p class="muted small">
          A rule reaches your agent's context, and drives drift checks in the files mapped to it.
        </p>
      </Show>
    </>
  )
}
