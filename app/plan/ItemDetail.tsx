import './ItemDetail.css'
import '../ui/LineList.css'
import History from 'virtual:icons/rotate-ccw-clock'
import Trash from 'virtual:icons/trash'
import X from 'virtual:icons/x'
import { createSignal, lazy, Show, type JSX } from 'solid-js'
import { Conflicts } from '../map/Conflicts'
import { IconButton } from '../ui/Button'
import { Dialog } from '../ui/Dialog'
import { EmptyState } from '../ui/EmptyState'
import { focusList } from '../ui/ItemList'
import { keepFocusIn } from '../ui/keep-focus'
import { SaveProblem, SaveState } from '../ui/SaveState'
import { isComposing } from '../ui/shortcuts'
import { Description } from './Description'
import type { EditedItem } from './edited-item'
import type { Plan, PlanItem } from './plan'

const VersionHistory = lazy(() => import('../map/VersionHistory'))

interface ItemDetailProps<Item extends PlanItem> {
  plan: Plan
  edited: EditedItem<Item>
  actions?: JSX.Element
  /** Above the description. */
  fields: JSX.Element
  /** Under the description. */
  children: JSX.Element
  onDelete: (item: Item) => Promise<void>
  onClose: () => void
}

/** What the panes of a phase and of a ticket share. */
export function ItemDetail<Item extends PlanItem>(props: ItemDetailProps<Item>) {
  const { edited } = props
  const [showsHistory, setShowsHistory] = createSignal(false)
  const type = (fields: { name?: string; content?: string }) => edited.type(fields as Partial<Item>)
  const { item } = edited

  async function remove(): Promise<void> {
    // Saved first, since an edit that came after the deletion would bring the item back.
    await edited.finish()
    await props.onDelete(item())
  }

  function leaveOnEnter(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    if (event.key !== 'Enter' || isComposing(event)) return
    event.preventDefault()
    event.currentTarget.blur()
    focusList()
  }

  const gone = (
    <Show when={edited.stored()}>
      <EmptyState title={`This ${edited.kind} is not here`}>
        <p>It may have been deleted. Recently deleted brings it back.</p>
      </EmptyState>
    </Show>
  )

  return (
    <section
      ref={(made) => keepFocusIn(made)}
      class="item-detail"
      aria-label={edited.kind === 'phase' ? 'Phase' : 'Ticket'}
      onFocusOut={edited.leave}
    >
      <header class="row">
        <Show when={edited.value() || !edited.stored()} fallback={<span class="grow" />}>
          {props.actions}
          <SaveState form={edited} />
          <IconButton
            label="History"
            icon={History}
            onClick={() => edited.finish().then(() => setShowsHistory(true))}
          />
          <IconButton label={`Delete ${edited.kind}`} icon={Trash} onClick={remove} />
        </Show>
        <IconButton label="Close" icon={X} onClick={() => props.onClose()} />
      </header>
      <SaveProblem form={edited} />
      <Show when={edited.value()} fallback={gone}>
        <div class="item-body">
          <textarea
            class="item-name seamless"
            aria-label="Name"
            rows={1}
            value={item().name}
            onInput={(event) => type({ name: event.currentTarget.value.replaceAll('\n', ' ') })}
            onKeyDown={leaveOnEnter}
          />
          <Conflicts
            record={item()}
            heads={props.plan.heads()}
            onSettle={(settled) => void edited.set(settled)}
          />
          {props.fields}
          <Description text={item().content} onInput={(content) => type({ content })} />
          {props.children}
          <p class="muted small item-origin">
            ID <code>{item().id}</code>
            <Show when={item().source}>{(source) => <> · Imported from {source().path}</>}</Show>
          </p>
        </div>
        <Show when={showsHistory()}>
          <Dialog title={`History of ${item().name}`} shape="sheet" onClose={() => setShowsHistory(false)}>
            <VersionHistory
              projectId={props.plan.projectId}
              record={edited.stored()?.[0] ?? item()}
              heads={props.plan.heads()}
              onRestored={() => setShowsHistory(false)}
            />
          </Dialog>
        </Show>
      </Show>
    </section>
  )
}
