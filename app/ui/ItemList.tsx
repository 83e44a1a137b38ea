import './ItemList.css'
import { createEffect, createMemo, createSelector, createSignal, on, type JSX } from 'solid-js'
import { VList, type VListHandle } from 'virtua/solid'
import type { Cursor, Group } from './list-cursor'

interface ItemListProps<Item extends { id: string }> {
  label: string
  groups: Group<Item>[]
  cursor: Cursor<Item>
  rowHeight: number
  heading?: (group: () => Group<Item>) => JSX.Element
  row: (item: () => Item) => JSX.Element
  isMarked?: (id: string) => boolean
  onClick: (id: string, event: MouseEvent) => void
}

/** Without an item, the group's heading. */
interface Row<Item> {
  group: Group<Item>
  item?: Item
}

/** Gives the keys to the list that holds the selected item. */
export function focusList(): void {
  const list = document.querySelector('.item-row[aria-current=true]')?.closest<HTMLElement>('.item-list')
  ;(list ?? document.querySelector<HTMLElement>('.item-list'))?.focus({ preventScroll: true })
}

/** For a dialog's `onClose`, so that the arrow keys work again after it. */
export const backToList = (close: () => void) => () => {
  close()
  focusList()
}

/** Groups of nodes, phases or tickets, of any length. */
export function ItemList<Item extends { id: string }>(props: ItemListProps<Item>) {
  const { cursor } = props
  const { drag } = cursor
  const [list, setList] = createSignal<VListHandle>()
  const isSelected = createSelector(cursor.selectedId)
  // Rows are keyed by id, so that a change redraws only what differs. No id starts with #.
  const rows = createMemo(() => {
    const byKey = new Map<string, Row<Item>>()
    for (const group of props.groups) {
      if (props.heading) byKey.set(`#${group.key}`, { group })
      for (const item of group.items) byKey.set(item.id, { group, item })
    }
    return byKey
  })
  const keys = createMemo(() => [...rows().keys()])
  const selectedAt = createMemo(() => (list() ? keys().indexOf(cursor.selectedId() ?? '') : -1))
  // virtua keeps scrolling to an index for a moment, and jumps to the top if it is removed. `scrollBy(0)` cancels that.
  createEffect(on(keys, (now, before) => before && now.length < before.length && list()?.scrollBy(0)))
  createEffect(
    on(selectedAt, (at) => at >= 0 && list()?.scrollToIndex(at === 1 ? 0 : at, { align: 'nearest' })),
  )

  function edgeOf({ key, items }: Group<Item>, side: 'before' | 'after') {
    const item = items.at(side === 'before' ? 0 : -1)
    return { group: key, place: item && { id: item.id, side } }
  }

  const heading = (group: () => Group<Item>) => (
    <div
      class="item-group row"
      classList={{ over: drag.isOver(group().key) }}
      role="listitem"
      {...drag.groupTarget(() => edgeOf(group(), 'before'))}
    >
      {props.heading?.(group)}
    </div>
  )

  const row = (id: string, group: () => Group<Item>, item: () => Item) => (
    <div
      class="item-row"
      classList={{ marked: props.isMarked?.(id) }}
      role="listitem"
      aria-current={isSelected(id)}
      data-drop={drag.sideOf(id)}
      onClick={(event) => !isOnButton(event) && props.onClick(id, event)}
      onDblClick={(event) => !isOnButton(event) && cursor.open(item())}
      {...(cursor.canMove ? drag.source(() => id) : {})}
      {...drag.itemTarget(
        () => id,
        () => group().key,
      )}
    >
      {props.row(item)}
    </div>
  )

  return (
    <VList
      ref={setList}
      class="item-list"
      role="list"
      aria-label={props.label}
      tabIndex={0}
      data={keys()}
      itemSize={props.rowHeight}
      onKeyDown={cursor.onKeyDown}
      {...drag.groupTarget(() => edgeOf(props.groups.at(-1)!, 'after'))}
    >
      {(key) => {
        // A removed item's row is drawn once more before it goes, so it keeps its last entry.
        const entry = createMemo<Row<Item>>((last) => rows().get(key) ?? last!)
        const group = () => entry().group
        return key.startsWith('#')
          ? heading(group)
          : row(
              key,
              group,
              createMemo(() => entry().item!),
            )
      }}
    </VList>
  )
}

function isOnButton({ target }: MouseEvent): boolean {
  return (target as Element).closest('button') !== null
}
