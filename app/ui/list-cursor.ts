import { createMemo, type Accessor } from 'solid-js'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { createDrag, type Drop } from './drag'
import { explainKeys, onShortcut } from './shortcuts'
import { toastError } from './toast'

export interface Group<Item> {
  key: string
  items: Item[]
}

interface Options<Item> {
  groups: Accessor<Group<Item>[]>
  /** The groups stand side by side. */
  isBoard?: Accessor<boolean>
  selectedId: Accessor<string | undefined>
  select: (id: string) => void
  /** Without it, the items keep their order. */
  move?: (item: Item, drop: Drop) => Promise<void>
  /** Enter was pressed, or a row was clicked twice. */
  open: (item: Item) => void
  /** Space was pressed. */
  toggle?: (item: Item) => unknown
  /** Delete was pressed. */
  remove: () => Promise<void>
}

const steps: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
}
const sideSteps: Record<string, number> = { ArrowRight: 1, ArrowLeft: -1 }

export type Cursor<Item extends { id: string }> = ReturnType<typeof createCursor<Item>>

/** Selecting and moving the items of a list or board, by keyboard and by dragging. */
export function createCursor<Item extends { id: string }>(options: Options<Item>) {
  const { groups, selectedId, select, isBoard = () => false } = options
  const inOrder = oneAtATime()
  const run = (step: () => unknown) => void inOrder(step).catch(toastError)
  const all = createMemo(() => groups().flatMap(({ items }) => items))
  const clamped = (items: Item[], at: number) => items[Math.max(0, Math.min(items.length - 1, at))]

  function position() {
    const isSelected = ({ id }: Item) => id === selectedId()
    const group = groups().findIndex(({ items }) => items.some(isSelected))
    const items = groups()[group]?.items ?? []
    const at = items.findIndex(isSelected)
    return { group, items, at, item: items[at] }
  }

  // If an edit hides the selected item from the filter, the next arrow key goes on from where it was.
  const lastAt = createMemo((last: number) => {
    const at = all().findIndex(({ id }) => id === selectedId())
    return at >= 0 ? at : selectedId() ? last : 0
  }, 0)

  function step(by: number): void {
    const { items, item } = position()
    const within = item && isBoard() ? items : all()
    const next = clamped(within, (item ? within.indexOf(item) : lastAt() - Number(by > 0)) + by)
    if (next) select(next.id)
  }

  function stepAside(by: number): void {
    const { group, at } = position()
    const beyond = by > 0 ? groups().slice(group + 1) : groups().slice(0, Math.max(0, group)).reverse()
    const next = clamped(beyond.find(({ items }) => items.length > 0)?.items ?? [], at)
    if (next) select(next.id)
  }

  /** Past the end of its group, an item of a list goes on into the next one. */
  async function nudge(by: number): Promise<void> {
    const { group, items, at, item } = position()
    const neighbour = items[at + by]
    const into = groups()[neighbour ? group : group + by]
    if (!item || !into || (!neighbour && isBoard())) return
    const beside = neighbour ?? into.items.at(by > 0 ? 0 : -1)
    const side = by > 0 === (neighbour !== undefined) ? 'after' : 'before'
    await options.move?.(item, { group: into.key, place: beside && { id: beside.id, side } })
  }

  function withSelected(act: (item: Item) => unknown): void {
    run(() => {
      const { item } = position()
      return item && act(item)
    })
  }

  async function nudgeAside(by: number): Promise<void> {
    const { group, item } = position()
    const into = groups()[group + by]
    if (item && into) await options.move?.(item, { group: into.key })
  }

  /** A board's columns share one order, so a card that changes its column keeps its place in that. */
  function landing(id: string, drop: Drop): Drop {
    const into = groups().find(({ key }) => key === drop.group)
    return isBoard() && !into?.items.some((item) => item.id === id) ? { group: drop.group } : drop
  }

  onShortcut({ key: 'j', repeats: true }, 'Next, previous', () => run(() => step(1)))
  onShortcut({ key: 'k', repeats: true }, 'Next, previous', () => run(() => step(-1)))
  explainKeys('In the list', {
    Select: ['ArrowUp', 'ArrowDown'],
    'Move the selected item': options.move ? ['ArrowUp', 'ArrowDown'].map((key) => ({ key, alt: true })) : [],
    'Edit it': ['Enter'],
    'Switch it on or off': options.toggle ? [' '] : [],
    'Delete it': ['Delete'],
  })

  return {
    selectedId,
    open: options.open,
    canMove: options.move !== undefined,
    drag: createDrag((id, drop) => {
      const item = all().find((other) => other.id === id)
      if (item) run(() => options.move?.(item, drop))
    }, landing),

    /** Selects the nearest item that stays, if the selected one is among these. */
    leave(ids: string[]): void {
      const { item } = position()
      const leaving = new Set(ids)
      if (!leaving.has(selectedId() ?? '')) return
      const staying = all().filter((other) => other === item || !leaving.has(other.id))
      const at = item ? staying.indexOf(item) : NaN
      select((staying[at + 1] ?? staying[at - 1])?.id ?? '')
    },

    onKeyDown: (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
      if (event.ctrlKey || event.metaKey) return
      const [by, aside] = [steps[event.key], isBoard() ? sideSteps[event.key] : undefined]
      if (by) run(() => (event.altKey ? nudge(Math.sign(by)) : step(by)))
      else if (aside) run(() => (event.altKey ? nudgeAside(aside) : stepAside(aside)))
      // A button in a row keeps its own Enter and Space.
      else if (event.target !== event.currentTarget) return
      else if (event.key === 'Delete' || event.key === 'Backspace') {
        // A key held down must not eat its way through the list.
        if (!event.repeat) run(options.remove)
      } else if (event.key === 'Enter') withSelected(options.open)
      else if (event.key === ' ' && options.toggle) withSelected(options.toggle)
      else return
      event.preventDefault()
      event.currentTarget.focus({ preventScroll: true })
    },
  }
}
