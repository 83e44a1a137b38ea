import './spec.css'
import { useNavigate, useParams } from '@solidjs/router'
import { createEffect, createMemo, For, on, Show } from 'solid-js'
import { specFields, type SpecField } from '#core/map/choices'
import { newId } from '#core/map/new-records'
import { specEdits, specOf, type ProjectSpec } from '#core/map/project-spec'
import type { MapNode } from '#core/map/records'
import { Conflicts } from '../map/Conflicts'
import { MapNotices } from '../map/MapNotices'
import { UndoButton } from '../map/UndoButton'
import { ImportButton } from '../import/ImportButton'
import { useServices } from '../services'
import { createAutosave } from '../map/autosave'
import { createMapHeads } from '../map/map-heads'
import { LineList } from '../ui/LineList'
import { MarkdownEditor } from '../ui/MarkdownEditor'
import { SaveProblem, SaveState } from '../ui/SaveState'
import { Screen } from '../ui/Screen'
import { onShortcut } from '../ui/shortcuts'
import { toastError } from '../ui/toast'

const fields: Record<SpecField, { label: string; placeholder: string }> = {
  description: { label: 'Description', placeholder: 'What the project is, and who it is for' },
  goal: { label: 'Goal', placeholder: 'What it has to achieve' },
  techStack: { label: 'Tech stack', placeholder: 'Languages, frameworks and tools' },
  nonGoals: { label: 'Non-goals', placeholder: 'What it will not do' },
}

export default function SpecEditor() {
  const { projects } = useServices()
  const params = useParams()
  const navigate = useNavigate()
  const openId = createMemo(() => projects.current()?.id)
  createEffect(on(openId, () => navigate('/spec', { replace: true }), { defer: true }))
  return (
    <Show when={projects.byId(params.id ?? '')?.id ?? openId()} keyed>
      {(projectId) => <ProjectSpecForm projectId={projectId} />}
    </Show>
  )
}

function ProjectSpecForm(props: { projectId: string }) {
  const { maps, projects } = useServices()
  const heads = createMapHeads(() => props.projectId)
  const form = createAutosave<MapNode, ProjectSpec>({
    projectId: props.projectId,
    key: 'spec',
    changes: heads,
    async read(known) {
      const ids = [...known, ...(heads()?.mirrors() ?? [])].map(({ id }) => id)
      return maps.readAll(props.projectId, 'node', [...new Set(ids)].sort())
    },
    valueOf: specOf,
    editsFor: specEdits,
    label: (edits) =>
      `Edit ${edits.map(({ base, next }) => ((next ?? base) as MapNode).name)[0] ?? 'the spec'}`,
  })
  // Until the heads are in and have been read from, the spec would look empty.
  const isLoaded = createMemo(
    (was) => was || (form.stored() !== undefined && form.stored()?.length === heads()?.mirrors().length),
  )
  const spec = () => form.value() as ProjectSpec
  const mirrors = (part: MapNode['mirrors']) => form.stored()?.filter((node) => node.mirrors === part) ?? []

  onShortcut({ key: 's', mod: true, whileTyping: true }, 'Save now', () => void form.finish())
  onShortcut({ key: 'Escape', whileTyping: true }, 'Leave the field', () =>
    (document.activeElement as HTMLElement | null)?.blur(),
  )

  const conflicts = (part: MapNode['mirrors']) => (
    <For each={mirrors(part)}>
      {(base) => (
        <Conflicts
          record={base}
          onSettle={(next) =>
            void maps.save(props.projectId, `Settle ${base.name}`, [{ base, next }]).catch(toastError)
          }
        />
      )}
    </For>
  )

  const switchedOff = (part: MapNode['mirrors']) => (
    <For each={mirrors(part).filter(({ active }) => !active)}>
      {(node) => (
        <p class="muted small">
          <a href={projects.pathTo('/context', props.projectId, node.id)}>{node.name}</a> is switched off, so
          agents do not see it. Changing its text switches it back on.
        </p>
      )}
    </For>
  )

  const actions = (
    <>
      <SaveState form={form} />
      <UndoButton projectId={props.projectId} />
      <ImportButton projectId={props.projectId} />
    </>
  )

  return (
    <Screen title="Spec Editor" actions={actions}>
      <MapNotices projectId={props.projectId} />
      <SaveProblem form={form} />
      <Show when={isLoaded()}>
        <div class="screen-body" onFocusOut={form.leave}>
          <div class="spec">
            <header>
              <h2>{projects.byId(props.projectId)?.name}</h2>
              <p class="muted">
                Each field is a spec node in the map that agents read, and each constraint a rule.
              </p>
            </header>
            <For each={specFields}>
              {(field) => (
                <div class="spec-part">
                  <MarkdownEditor
                    {...fields[field]}
                    grows
                    value={spec()[field]}
                    onInput={(text) => form.type({ ...spec(), [field]: text })}
                  />
                  {conflicts(field)}
                  {switchedOff(field)}
                </div>
              )}
            </For>
            <section class="spec-part" aria-label="Constraints">
              <h3>Constraints</h3>
              <LineList
                noun="constraint"
                placeholder="Something that must always hold"
                lines={spec().constraints}
                newLine={() => ({ id: newId(), text: '' })}
                onChange={(constraints) => form.type({ ...spec(), constraints })}
              />
              {conflicts('constraint')}
              {switchedOff('constraint')}
            </section>
          </div>
        </div>
      </Show>
    </Screen>
  )
}
