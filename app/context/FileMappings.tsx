import Plus from 'virtual:icons/plus'
import Trash from 'virtual:icons/trash'
import { createEffect, createMemo, createSelector, createSignal, For, on, Show } from 'solid-js'
import { VList } from 'virtua/solid'
import { globProblem } from '#core/map/globs'
import type { MapHeads } from '#core/map/map-heads'
import { newMapping } from '#core/map/new-records'
import { useServices } from '../services'
import { IconButton } from '../ui/Button'
import { Card } from '../ui/Card'
import { Form } from '../ui/Form'
import { MatchCount } from './MatchCount'

interface MappingsProps {
  projectId: string
  heads: MapHeads
  selectedId: string | undefined
  onSelect: (id: string) => void
}

const rowHeight = 30
const mostRowsShown = 12
/** More options than this are made only when the list is about to open. */
const mostEagerOptions = 300

const sortedByGlob = (heads: MapHeads) =>
  heads.stored('mapping').sort((a, b) => (a.glob < b.glob || (a.glob === b.glob && a.id < b.id) ? -1 : 1))

export function FileMappings(props: MappingsProps) {
  const { maps } = useServices()
  const mappings = createMemo(() => {
    const { heads } = props
    const all = heads.memo(sortedByGlob, ['mapping']).filter(({ nodeId }) => heads.get('node', nodeId))
    const id = props.selectedId
    return id
      ? [...all.filter(({ nodeId }) => nodeId === id), ...all.filter(({ nodeId }) => nodeId !== id)]
      : all
  })
  return (
    <Card title="File Mappings">
      <MappingForm {...props} />
      <Show
        when={mappings().length > 0}
        fallback={<p class="muted">Map a glob to a node to say which files it governs.</p>}
      >
        <VList
          role="list"
          aria-label="Mappings"
          data={mappings()}
          itemSize={rowHeight}
          style={{ height: `${Math.min(mappings().length, mostRowsShown) * rowHeight}px` }}
        >
          {(mapping) => {
            const name = () => props.heads.get('node', mapping.nodeId)?.name
            const remove = () =>
              maps.remove(props.projectId, `Remove ${mapping.glob}`, [mapping], 'Mapping removed')
            return (
              <div class="row mapping-row" role="listitem" aria-current={mapping.nodeId === props.selectedId}>
                <code class="truncate" title={mapping.glob}>
                  {mapping.glob}
                </code>
                <button
                  type="button"
                  class="grow truncate muted"
                  onClick={() => props.onSelect(mapping.nodeId)}
                >
                  {name()}
                </button>
                <IconButton label={`Remove mapping ${mapping.glob}`} icon={Trash} onClick={remove} />
              </div>
            )
          }}
        </VList>
      </Show>
    </Card>
  )
}

function MappingForm(props: MappingsProps) {
  const { maps } = useServices()
  const [glob, setGlob] = createSignal('')
  const [nodeId, setNodeId] = createSignal('')
  const [opened, setOpened] = createSignal(false)
  const isChosen = createSelector(nodeId)
  const selectedId = createMemo(() => props.selectedId)
  createEffect(on(selectedId, (id) => id && setNodeId(id)))
  const options = createMemo(() => {
    const all = props.heads.nodesByName()
    return opened() || all.length <= mostEagerOptions ? all : all.filter(({ id }) => id === nodeId())
  })

  async function add(): Promise<void> {
    const next = newMapping(nodeId(), glob().trim())
    const problem = globProblem(next.glob)
    if (problem) throw new Error(problem)
    if (!props.heads.get('node', next.nodeId)) throw new Error('Select the node that governs these files.')
    if (props.heads.globsOf(next.nodeId).includes(next.glob))
      throw new Error('That mapping is already there.')
    await maps.save(props.projectId, `Map ${next.glob}`, [{ next }])
    if (glob().trim() === next.glob) setGlob('')
  }

  return (
    <Form onSubmit={add} class="card-form">
      <input
        class="mono"
        aria-label="Glob pattern"
        placeholder="src/auth/**/*.ts"
        autocomplete="off"
        spellcheck={false}
        value={glob()}
        onInput={(event) => setGlob(event.currentTarget.value)}
      />
      <div class="row">
        <select
          class="grow"
          aria-label="Select node"
          onPointerDown={() => setOpened(true)}
          onFocus={() => setOpened(true)}
          onBlur={() => setOpened(false)}
          onChange={(event) => setNodeId(event.currentTarget.value)}
        >
          <option value="">Select node</option>
          <For each={options()}>
            {({ id, name }) => (
              <option value={id} selected={isChosen(id)}>
                {name}
              </option>
            )}
          </For>
        </select>
        <IconButton type="submit" variant="plain" label="Add mapping" icon={Plus} />
      </div>
      <MatchCount projectId={props.projectId} glob={glob().trim()} />
    </Form>
  )
}
