import Link from 'virtual:icons/link'
import ListChecks from 'virtual:icons/list-checks'
import MessageSquare from 'virtual:icons/message-square'
import Plus from 'virtual:icons/plus'
import { createEffect, createMemo, Index, Show } from 'solid-js'
import { blockersOf } from '#core/map/dependencies'
import { groupBy } from '#core/map/group-by'
import type { Head } from '#core/map/heads'
import { isOpen, ticketsIn, type Ticket } from '#core/map/plan'
import { StatusMark } from '../chats/StatusMark'
import type { Cursor, Group } from '../ui/list-cursor'
import { ItemList } from '../ui/ItemList'
import type { Plan } from '../plan/plan'
import { Progress } from '../plan/Progress'
import { statusName } from '../map/field-words'
import { StatusButton, StatusIcon } from '../plan/statuses'
import { useServices } from '../services'
import { Badge } from '../ui/Badge'
import { IconButton } from '../ui/Button'
import type { Marks } from './marks'
import { phaseName } from './TicketFields'
import type { TicketView } from './view'

type Shown = Head<'ticket'>

interface TicketGroupsProps {
  plan: Plan
  view: TicketView
  cursor: Cursor<Head<'ticket'>>
  marks: Marks
  onSelect: (id: string) => void
  onStatus: (ticket: Shown) => void
  onAdd: (group: string) => void
}

const criteriaMet = ({ criteria }: Shown) =>
  criteria.length && `${criteria.filter(({ done }) => done).length}/${criteria.length}`

const Fact = (props: { title: string; icon: typeof Plus; value: string | number }) => (
  <Show when={props.value}>
    <span title={props.title}>
      <props.icon aria-hidden="true" />
      {props.value}
    </span>
  </Show>
)

/** The tickets as a list by phase, or as a board by status. */
export function TicketGroups(props: TicketGroupsProps) {
  const { plan, view, cursor, marks } = props
  const { chats, link } = useServices()
  const chatsByTicket = createMemo(() =>
    groupBy(chats.all(), ({ projectId, ticket }) => (ticket && projectId === plan.projectId ? [ticket] : [])),
  )

  function onClick(id: string, event: MouseEvent): void {
    if (event.shiftKey) marks.extendTo(id)
    else if (event.ctrlKey || event.metaKey) marks.toggle(id)
    else {
      marks.clear()
      props.onSelect(id)
    }
  }

  function facts(ticket: () => Shown) {
    const own = () => chatsByTicket().get(ticket().id) ?? []
    const busy = () => link.online() && own().find(({ status }) => status !== 'idle')
    const blockers = () => blockersOf(plan.heads(), ticket()).map(({ name }) => name)
    const nodes = () => ticket().nodeIds.filter((id) => plan.heads().get('node', id)).length
    return (
      <span class="ticket-facts muted small">
        <Show when={ticket().conflicted}>
          <Badge tone="danger">conflict</Badge>
        </Show>
        <Show when={isOpen(ticket()) && blockers().length > 0}>
          <Badge tone="warning" title={`Waits for ${blockers().join(', ')}`}>
            blocked
          </Badge>
        </Show>
        <Show when={busy()}>{(chat) => <StatusMark status={chat().status} />}</Show>
        <Fact title="Chats" icon={MessageSquare} value={own().length} />
        <Fact title="Nodes" icon={Link} value={nodes()} />
        <Fact title="Acceptance criteria met" icon={ListChecks} value={criteriaMet(ticket())} />
      </span>
    )
  }

  const line = (ticket: () => Shown) => (
    <div class="item-line" data-status={ticket().status}>
      <StatusButton item={ticket()} onClick={() => props.onStatus(ticket())} />
      <span class="plan-name grow truncate">{ticket().name}</span>
      {facts(ticket)}
    </div>
  )

  const card = (ticket: () => Shown) => (
    <div class="ticket-card">
      <p class="plan-name">{ticket().name}</p>
      <p class="row">
        <span class="grow truncate muted small">
          {plan.heads().get('phase', ticket().phaseId ?? '')?.name}
        </span>
        {facts(ticket)}
      </p>
    </div>
  )

  const title = (name: () => string, group: () => Group<Shown>) => (
    <>
      <h2 class="truncate">{name()}</h2>
      <span class="grow muted">{group().items.length.toLocaleString()}</span>
      <Show when={!view.isBoard()}>
        <Progress tickets={ticketsIn(plan.heads(), group().key)} />
      </Show>
      <IconButton
        label={`Add to ${name()}`}
        icon={Plus}
        tabIndex={-1}
        onClick={() => props.onAdd(group().key)}
      />
    </>
  )

  function column(group: () => Group<Shown>) {
    let element!: HTMLElement
    const status = () => group().key as Ticket['status']
    const hasSelected = createMemo(() => group().items.some(({ id }) => id === cursor.selectedId()))
    createEffect(() => {
      if (!hasSelected()) return
      element.scrollIntoView({ inline: 'nearest', block: 'nearest' })
      if (document.activeElement?.matches('.item-list'))
        element.querySelector<HTMLElement>('.item-list')?.focus()
    })
    return (
      <div
        ref={(made) => (element = made)}
        class="ticket-column"
        classList={{ over: cursor.drag.isOver(status()), empty: group().items.length === 0 }}
      >
        <header class="row">
          <StatusIcon status={status()} />
          {title(() => statusName(status()), group)}
        </header>
        <ItemList
          label={statusName(status())}
          groups={[group()]}
          cursor={cursor}
          rowHeight={68}
          row={card}
          isMarked={marks.has}
          onClick={onClick}
        />
      </div>
    )
  }

  return (
    <Show
      when={view.isBoard()}
      fallback={
        <ItemList
          label="Tickets"
          groups={view.groups()}
          cursor={cursor}
          rowHeight={36}
          heading={(group) => title(() => phaseName(plan.heads(), group().key), group)}
          row={line}
          isMarked={marks.has}
          onClick={onClick}
        />
      }
    >
      <div class="ticket-board">
        <Index each={view.groups()}>{column}</Index>
      </div>
    </Show>
  )
}
