import Pencil from 'virtual:icons/pencil'
import Trash from 'virtual:icons/trash'
import { createMemo, onMount, Show } from 'solid-js'
import { scopeLevels } from '#core/map/choices'
import type { Head } from '#core/map/heads'
import { isRule } from '#core/map/knowledge'
import { staleReason, type Staleness } from '#core/rules/staleness'
import { describeUsage, usageDays, type RuleUsage } from '#core/rules/usage'
import { capitalized } from '#core/text/capitalized'
import { counted, figure } from '#core/text/numbers'
import { createBridgeCopy } from '../topology/bridge-copy'
import { useServices } from '../services'
import { Badge } from '../ui/Badge'
import { IconButton } from '../ui/Button'
import { focusList, ItemList } from '../ui/ItemList'
import { createCursor } from '../ui/list-cursor'
import { toastError } from '../ui/toast'
import { Toggle } from '../ui/Toggle'
import { typeTones } from '../map/node-words'

interface NodeListProps {
  projectId: string
  nodes: readonly Head<'node'>[]
  stale: ReadonlyMap<string, Staleness>
  selectedId: string | undefined
  onSelect: (id: string, replace: boolean) => void
  onEdit: (id: string) => void
}

export function NodeList(props: NodeListProps) {
  const { maps, link } = useServices()
  const { projectId } = props
  const usage = createBridgeCopy(`usage/${projectId}`, () => link.call('rules.usage', { projectId }))
  const groups = createMemo(() =>
    scopeLevels
      .map((key) => ({ key, items: props.nodes.filter(({ scopeLevel }) => scopeLevel === key) }))
      .filter(({ items }) => items.length > 0),
  )

  const switchNode = (node: Head<'node'>, active: boolean) =>
    maps.update(projectId, `Switch ${active ? 'on' : 'off'} ${node.name}`, [node], { active })

  async function remove(node: Head<'node'> | undefined): Promise<void> {
    if (!node) return
    cursor.leave([node.id])
    await maps.remove(projectId, `Delete ${node.name}`, [node], `Deleted ${node.name}`)
  }

  const cursor = createCursor<Head<'node'>>({
    groups,
    selectedId: () => props.selectedId,
    select: (id) => props.onSelect(id, true),
    open: ({ id }) => props.onEdit(id),
    toggle: (node) => switchNode(node, !node.active),
    remove: () => remove(props.nodes.find(({ id }) => id === props.selectedId)),
  })
  // The list is also made anew when a filter starts to match again, and must not take the focus from that.
  onMount(() => document.activeElement?.matches('input, select') || focusList())

  // Tab would otherwise walk the whole map before it reached the cards.
  const tabIndexOf = ({ id }: Head<'node'>) => (id === props.selectedId ? 0 : -1)

  const row = (node: () => Head<'node'>) => (
    <div class="item-line tall node-row" classList={{ off: !node().active }}>
      <Toggle
        label={`${node().name} is active`}
        on={node().active}
        tabIndex={tabIndexOf(node())}
        onChange={(active) => void switchNode(node(), active).catch(toastError)}
      />
      <NodeText node={node()} stale={props.stale.get(node().id)} usage={usage.value()?.[node().id]} />
      <IconButton
        label={`Edit ${node().name}`}
        icon={Pencil}
        tabIndex={tabIndexOf(node())}
        onClick={() => props.onEdit(node().id)}
      />
      <IconButton
        label={`Delete ${node().name}`}
        icon={Trash}
        tabIndex={tabIndexOf(node())}
        onClick={() => remove(node())}
      />
    </div>
  )

  return (
    <ItemList
      label="Nodes"
      groups={groups()}
      cursor={cursor}
      rowHeight={48}
      heading={(group) => (
        <h2>
          {capitalized(group().key)} <span class="muted">{figure(group().items.length)}</span>
        </h2>
      )}
      row={row}
      onClick={(id) => props.onSelect(id, false)}
    />
  )
}

function NodeText(props: { node: Head<'node'>; stale: Staleness | undefined; usage: RuleUsage | undefined }) {
  return (
    <div class="grow">
      <div class="row">
        <span class="node-name truncate">{props.node.name}</span>
        <Badge tone={typeTones[props.node.type]}>{props.node.type}</Badge>
        <Show when={props.node.scopeName}>
          <Badge>{props.node.scopeName}</Badge>
        </Show>
        <Show when={props.node.type === 'rule' && props.node.checks?.length}>
          {(count) => <Badge tone="success">{counted(count(), 'check')}</Badge>}
        </Show>
        <Show when={props.stale}>
          {(stale) => (
            <Badge tone="warning" title={staleReason(stale())}>
              stale
            </Badge>
          )}
        </Show>
        <Show when={props.node.conflicted}>
          <Badge tone="danger">conflict</Badge>
        </Show>
      </div>
      <div class="row muted small">
        <p class="grow truncate">{previewOf(props.node)}</p>
        <Show when={isRule(props.node)}>
          <span class="rule-usage truncate" title={`In the last ${usageDays} days`}>
            {props.usage
              ? describeUsage(props.usage)
              : `not sent · ${counted(props.node.tokens, 'token')} long`}
          </span>
        </Show>
      </div>
    </div>
  )
}

/** An imported document mostly starts with its own name, where its path says more. */
function previewOf({ name, summary, source }: Head<'node'>): string {
  return (summary.replace(/^#+\s+/, '') === name && source?.path) || summary || 'No text yet'
}
