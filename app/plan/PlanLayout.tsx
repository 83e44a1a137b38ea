import './plan.css'
import { useParams } from '@solidjs/router'
import Milestone from 'virtual:icons/milestone'
import Plus from 'virtual:icons/plus'
import TicketIcon from 'virtual:icons/ticket'
import { onMount, Show, type JSX } from 'solid-js'
import { ImportButton } from '../import/ImportButton'
import { ConflictNotice, MapNotices } from '../map/MapNotices'
import { RestoreButton } from '../map/RestoreButton'
import { UndoButton } from '../map/UndoButton'
import { Button } from '../ui/Button'
import { EmptyState, NoMatch } from '../ui/EmptyState'
import { focusList } from '../ui/ItemList'
import { offerCommand } from '../ui/palette'
import { Screen } from '../ui/Screen'
import { onShortcut } from '../ui/shortcuts'
import type { Plan, PlanKind } from './plan'

interface PlanLayoutProps {
  plan: Plan
  kind: PlanKind
  /** In the header, and above the items. */
  filter?: JSX.Element
  toolbar?: JSX.Element
  /** False if there are no items, or the filter hides them all. */
  showsAny: boolean
  detail: (id: string) => JSX.Element
  onAdd: () => void
  /** Selects an item, even if the filter hides it. */
  onReveal: (id: string) => void
  /** Escape was pressed outside any field. */
  onEscape: () => void
  children: JSX.Element
}

const kinds = {
  phase: { title: 'Phase Planner', icon: Milestone, is: 'a stage of work that holds tickets' },
  ticket: { title: 'Tickets', icon: TicketIcon, is: 'a unit of work that an agent can start on' },
}

export function editName(): void {
  document.querySelector<HTMLElement>('.item-name')?.focus()
}

/** Phases or tickets, and beside them the selected one. A narrow window shows one of the two. */
export function PlanLayout(props: PlanLayoutProps) {
  const { plan, kind } = props
  const params = useParams()
  onMount(focusList)
  offerCommand({ key: 'n' }, `New ${kind}`, props.onAdd)
  onShortcut({ key: 'Escape', whileTyping: true }, 'Leave the field, then close the item', () => {
    const field = document.activeElement?.closest<HTMLElement>('textarea, input, select, [contenteditable]')
    if (field) field.blur()
    else props.onEscape()
    queueMicrotask(focusList)
  })

  const actions = (
    <>
      {props.filter}
      <UndoButton projectId={plan.projectId} />
      <RestoreButton projectId={plan.projectId} kind={kind} onRestored={props.onReveal} />
      <ImportButton projectId={plan.projectId} />
      <Button variant="primary" icon={Plus} aria-keyshortcuts="N" onClick={props.onAdd}>
        New {kind}
      </Button>
    </>
  )

  const empty = (
    <Show when={plan.all(kind).length === 0} fallback={<NoMatch noun={kind} />}>
      <EmptyState title={`No ${kind}s yet`} icon={kinds[kind].icon}>
        <p>
          A {kind} is {kinds[kind].is}. Press <kbd class="keycap">N</kbd> to add one, or choose{' '}
          <strong>Import</strong> for the project's task lists.
        </p>
      </EmptyState>
    </Show>
  )

  return (
    <Screen title={kinds[kind].title} actions={actions}>
      <MapNotices projectId={plan.projectId} />
      <ConflictNotice nodes={plan.all(kind).filter(({ id }) => id !== params.id)} onOpen={props.onReveal} />
      <div class="plan" classList={{ 'has-open': Boolean(params.id) }}>
        <div class="plan-items">
          {props.toolbar}
          <Show when={props.showsAny} fallback={empty}>
            {props.children}
          </Show>
        </div>
        <Show when={params.id} keyed>
          {props.detail}
        </Show>
      </div>
    </Screen>
  )
}
