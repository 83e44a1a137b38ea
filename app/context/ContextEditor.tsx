import './context.css'
import { useNavigate, useParams, useSearchParams } from '@solidjs/router'
import Layers from 'virtual:icons/layers'
import Plus from 'virtual:icons/plus'
import { createEffect, createMemo, createSignal, onMount, Show } from 'solid-js'
import { nodeTypes, type NodeType } from '#core/map/choices'
import type { MapHeads } from '#core/map/map-heads'
import { stillRightEdit } from '#core/rules/staleness'
import { DraftButton } from '../drafts/DraftButton'
import { ImportButton } from '../import/ImportButton'
import { itemsMatching } from '../map/filter'
import { ShownProject } from '../map/ShownProject'
import { useServices } from '../services'
import { createDialogSlot } from '../ui/dialog-slot'
import { offerCommand } from '../ui/palette'
import { createMapHeads } from '../map/map-heads'
import { Button } from '../ui/Button'
import { EmptyState, NoMatch } from '../ui/EmptyState'
import { FilterInput } from '../ui/FilterInput'
import { Screen } from '../ui/Screen'
import { Select } from '../ui/Select'
import { toastError } from '../ui/toast'
import { Edges } from './Edges'
import { FileMappings } from './FileMappings'
import { ConflictNotice, MapNotices } from '../map/MapNotices'
import { NodeList } from './NodeList'
import { RestoreButton } from '../map/RestoreButton'
import { createClippingSheet, NodeSheet } from './open-node-sheet'
import { ScopeSuggestions } from './ScopeSuggestions'
import { createStaleNodes, StaleCount } from './Stale'
import { UndoButton } from '../map/UndoButton'

const largeMap = 1000

export default function ContextEditor() {
  return <ShownProject path="/context">{(id) => <ProjectMap projectId={id} />}</ShownProject>
}

function ProjectMap(props: { projectId: string }) {
  const { link, maps, projects } = useServices()
  const params = useParams()
  const navigate = useNavigate()
  const heads = createMapHeads(() => props.projectId)
  const [type, setType] = createSignal<NodeType | 'all'>('all')
  const [typed, setTyped] = createSignal('')
  const show = createDialogSlot()
  const openClipping = createClippingSheet((id) => reveal(id))
  const stale = createStaleNodes(props.projectId, heads)
  const [onlyStale, setOnlyStale] = createSignal(false)
  const [query, setQuery] = useSearchParams<{ clipping: string }>()

  const all = createMemo(() => heads()?.nodesByName() ?? [])
  const shown = createMemo(() => {
    const listed = onlyStale() && stale().size > 0 ? all().filter(({ id }) => stale().has(id)) : all()
    return itemsMatching(type() === 'all' ? listed : listed.filter((node) => node.type === type()), typed())
  })
  // In a large map the list is drawn first: the cards wait a frame to read all the mappings.
  const [listDrawn, setListDrawn] = createSignal(false)
  const showsCards = createMemo((shows) => shows || listDrawn() || (heads() && all().length < largeMap))
  createEffect(
    () => heads() && !listDrawn() && requestAnimationFrame(() => setTimeout(() => setListDrawn(true))),
  )
  const selected = createMemo(() => heads()?.get('node', params.id ?? ''))
  const select = (id: string, replace = true) =>
    navigate(projects.pathTo('/context', props.projectId, id), { replace })
  const edit = (nodeId?: string) =>
    show((close) => (
      <NodeSheet
        projectId={props.projectId}
        nodeId={nodeId}
        stale={staleOf(nodeId)}
        onSaved={reveal}
        onClose={close}
      />
    ))

  function reveal(id: string, replace = true): void {
    if (!shown().some((node) => node.id === id)) {
      setType('all')
      setTyped('')
      setOnlyStale(false)
    }
    select(id, replace)
  }

  function staleOf(nodeId = '') {
    const reason = stale().get(nodeId)
    const settle = () =>
      maps.save(props.projectId, 'Mark as still right', [stillRightEdit(loaded(), nodeId, Date.now())])
    return reason && { reason, settle }
  }

  // From `:VibingNode`.
  createEffect(() => {
    const id = query.clipping
    if (!id || !projects.exchanged()) return
    link
      .call('rules.clipping', { id })
      .then(openClipping, toastError)
      .finally(() => setQuery({ clipping: undefined }, { replace: true }))
  })

  // What is typed right after N belongs in the sheet, so it must not wait for its code.
  onMount(() => void NodeSheet.preload())
  offerCommand({ key: 'n' }, 'Add a node', () => edit())

  const actions = (
    <>
      <FilterInput label="Filter nodes" value={typed()} onInput={setTyped} />
      <Select
        label="Type filter"
        options={['all', ...nodeTypes]}
        nameOf={(option) => (option === 'all' ? 'All types' : option)}
        value={type()}
        onChange={setType}
      />
      <UndoButton projectId={props.projectId} />
      <RestoreButton projectId={props.projectId} kind="node" onRestored={reveal} />
      <ImportButton projectId={props.projectId} />
      <DraftButton projectId={props.projectId} />
      <Button variant="primary" icon={Plus} aria-keyshortcuts="N" onClick={() => edit()}>
        Add Node
      </Button>
    </>
  )

  // `heads` is one object that changes in place, so the value that `Show` passes down would not update.
  const loaded = () => heads() as MapHeads

  return (
    <Screen title="Context Editor" actions={actions}>
      <MapNotices projectId={props.projectId} />
      <ConflictNotice nodes={all()} onOpen={edit} />
      <StaleCount count={stale().size} onlyThose={onlyStale()} onToggle={setOnlyStale} />
      <Show when={heads()}>
        <div class="context">
          <div class="context-nodes">
            <Show when={shown().length > 0} fallback={<NoNodes filtered={all().length > 0} />}>
              <NodeList
                projectId={props.projectId}
                nodes={shown()}
                stale={stale()}
                selectedId={selected()?.id}
                onSelect={select}
                onEdit={edit}
              />
            </Show>
            <Show when={showsCards()}>
              <ScopeSuggestions projectId={props.projectId} heads={loaded()} />
            </Show>
          </div>
          <div class="context-side stack">
            <Edges
              projectId={props.projectId}
              heads={loaded()}
              node={selected()}
              onSelect={(id) => reveal(id, false)}
            />
            <Show when={showsCards()}>
              <FileMappings
                projectId={props.projectId}
                heads={loaded()}
                selectedId={selected()?.id}
                onSelect={(id) => reveal(id, false)}
              />
            </Show>
          </div>
        </div>
      </Show>
    </Screen>
  )
}

function NoNodes(props: { filtered: boolean }) {
  return (
    <Show when={!props.filtered} fallback={<NoMatch noun="node" />}>
      <EmptyState title="The spec map is empty" icon={Layers}>
        <p>A node is one thing that agents should know: a rule, a feature's spec or a reference document.</p>
        <p>
          Choose <strong>Import</strong> to bring in the project's rule files and docs, or press{' '}
          <kbd class="keycap">N</kbd> to write one.
        </p>
      </EmptyState>
    </Show>
  )
}
