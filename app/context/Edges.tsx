import { useParams } from '@solidjs/router'
import Plus from 'virtual:icons/plus'
import Trash from 'virtual:icons/trash'
import { createMemo, createSignal, For, Show } from 'solid-js'
import { relationships, type Relationship } from '#core/map/choices'
import type { Head } from '#core/map/heads'
import { edgesOf } from '#core/map/links'
import type { MapHeads } from '#core/map/map-heads'
import { newEdge } from '#core/map/new-records'
import { itemsMatching } from '../map/filter'
import { useServices } from '../services'
import { createAutomaticEdges, type AutomaticEdges } from '../topology/automatic-edges'
import { AutoBadge, PendingRemovals, ReDerive } from '../topology/AutomaticEdges'
import { Badge } from '../ui/Badge'
import { IconButton } from '../ui/Button'
import { Card } from '../ui/Card'
import { ChoiceList, createChoiceCursor } from '../ui/ChoiceList'
import { Form } from '../ui/Form'
import { Select } from '../ui/Select'

interface EdgesProps {
  projectId: string
  heads: MapHeads
  onSelect: (id: string) => void
}

const mostChoices = 6

export function Edges(props: EdgesProps & { node: Head<'node'> | undefined }) {
  const params = useParams()
  const automatic = createAutomaticEdges(props.projectId, () => props.heads)
  return (
    <Card title="Edges">
      <Show
        when={props.node}
        fallback={
          <p class="muted">
            {params.id
              ? 'This node is not here. If it was deleted, Recently deleted brings it back.'
              : 'Select a node to see its edges.'}
          </p>
        }
      >
        {(node) => (
          <>
            <p class="row small muted">
              <span class="truncate">Of {node().name}</span>
              <code class="node-id" title="Its ID">
                {node().id}
              </code>
            </p>
            <EdgeList {...props} nodeId={node().id} automatic={automatic} />
            <Show when={node().id} keyed>
              {(id) => <EdgeForm {...props} nodeId={id} />}
            </Show>
          </>
        )}
      </Show>
      <ReDerive projectId={props.projectId} automatic={automatic} />
      <PendingRemovals heads={props.heads} automatic={automatic} />
    </Card>
  )
}

function EdgeList(props: EdgesProps & { nodeId: string; automatic: AutomaticEdges }) {
  const { maps } = useServices()
  return (
    <ul class="edge-list">
      <For
        each={[...edgesOf(props.heads, props.nodeId), ...props.automatic.of(props.nodeId)]}
        fallback={<li class="muted">No edges yet.</li>}
      >
        {(edge) => {
          const leaves = () => edge.from === props.nodeId
          const otherId = () => (leaves() ? edge.to : edge.from)
          const name = () => props.heads.get('node', otherId())?.name
          const remove = () =>
            'kind' in edge
              ? maps.remove(props.projectId, 'Remove edge', [edge], 'Edge removed')
              : props.automatic.remove([edge], 'Edge removed')
          return (
            <li class="row">
              <Badge title={leaves() ? 'From this node' : 'To this node'}>
                {leaves() ? `${edge.relationship} →` : `← ${edge.relationship}`}
              </Badge>
              <button
                type="button"
                class="grow truncate"
                title={otherId()}
                onClick={() => props.onSelect(otherId())}
              >
                {name()}
              </button>
              {'confidence' in edge && <AutoBadge edge={edge} />}
              <IconButton
                label={`Remove edge ${leaves() ? 'to' : 'from'} ${name()}`}
                icon={Trash}
                onClick={remove}
              />
            </li>
          )
        }}
      </For>
    </ul>
  )
}

function EdgeForm(props: EdgesProps & { nodeId: string }) {
  const { maps } = useServices()
  const [typed, setTyped] = createSignal('')
  const [picked, setPicked] = createSignal<Head<'node'>>()
  const [focused, setFocused] = createSignal(false)
  const [relationship, setRelationship] = createSignal<Relationship>('depends_on')

  const choices = createMemo(() => {
    if (!focused() || picked() || typed().trim() === '') return []
    return itemsMatching(props.heads.nodesByName(), typed())
      .filter(({ id }) => id !== props.nodeId)
      .slice(0, mostChoices)
      .map((node) => ({
        label: node.name,
        detail: node.source?.path ?? node.id,
        choose: () => setTyped(setPicked(node).name),
      }))
  })
  const cursor = createChoiceCursor(choices, (choice) => choice.choose())

  function target(): Head<'node'> {
    const text = typed().trim()
    const known = picked() ?? props.heads.get('node', text)
    const named = known
      ? [known]
      : props.heads.nodesByName().filter(({ name }) => name.toLowerCase() === text.toLowerCase())
    const [first, second] = named.filter(({ id }) => id !== props.nodeId)
    if (second)
      throw new Error(`Several nodes are named "${text}". Choose one from the list, or type its ID.`)
    if (first) return first
    if (named.length > 0) throw new Error('An edge links two different nodes.')
    throw new Error(text ? `No node has the name or ID "${text}".` : "Type the other node's name or ID.")
  }

  async function add(): Promise<void> {
    const next = newEdge(props.nodeId, relationship(), target().id)
    if (props.heads.get('edge', next.id)) throw new Error('That edge is already there.')
    await maps.save(props.projectId, 'Add edge', [{ next }])
    setTyped('')
    setPicked()
  }

  return (
    <Form onSubmit={add} class="card-form">
      <div class="row">
        <Select
          label="Relationship"
          options={relationships}
          value={relationship()}
          onChange={setRelationship}
        />
        <input
          class="grow"
          aria-label="Target node ID"
          aria-autocomplete="list"
          aria-activedescendant={cursor.activeId()}
          autocomplete="off"
          placeholder="Node name or ID"
          value={typed()}
          onInput={(event) => {
            setPicked()
            setTyped(event.currentTarget.value)
          }}
          onFocus={() => setFocused(true)}
          onBlur={() => setFocused(false)}
          onKeyDown={(event) => cursor.press(event)}
        />
        <IconButton type="submit" variant="plain" label="Add edge" icon={Plus} />
      </div>
      <Show when={choices().length > 0}>
        <ChoiceList label="Matching nodes" cursor={cursor} />
      </Show>
    </Form>
  )
}
