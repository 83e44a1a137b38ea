import './drag.css'
import { createSignal } from 'solid-js'
import type { Beside } from '#core/map/ordering'

/** Where an item is dropped. `place` is absent in an empty group. */
export interface Drop {
  group: string
  place?: Beside
}

/** Dragging items within and between groups. Spread `source` and a target onto elements. */
export function createDrag(
  onDrop: (id: string, drop: Drop) => void,
  landing = (_id: string, aimedAt: Drop) => aimedAt,
) {
  const [over, setOver] = createSignal<Drop>()
  const [dragged, setDragged] = createSignal<string>()

  function end(): void {
    setDragged()
    setOver()
  }

  function target(dropAt: (event: DragEvent) => Drop) {
    // `dragged` alone would not do: a row that scrolled out of a virtual list gets no dragend.
    const take = (event: DragEvent) => {
      const id = event.dataTransfer?.types.includes(itemType) && dragged()
      if (!id || event.defaultPrevented) return undefined
      event.preventDefault()
      return id
    }
    return {
      onDragOver: (event: DragEvent) => take(event) && setOver(landing(dragged()!, dropAt(event))),
      onDragLeave: () => setOver(),
      onDrop(event: DragEvent): void {
        const id = take(event)
        if (!id) return
        end()
        onDrop(id, landing(id, dropAt(event)))
      },
    }
  }

  return {
    source: (id: () => string) => ({
      draggable: true,
      onDragStart(event: DragEvent): void {
        event.dataTransfer?.setData(itemType, id())
        setDragged(id())
      },
      onDragEnd: end,
    }),
    groupTarget: target,
    itemTarget: (id: () => string, group = () => '') =>
      target(({ currentTarget, clientY }) => {
        const { top, height } = (currentTarget as Element).getBoundingClientRect()
        return { group: group(), place: { id: id(), side: clientY < top + height / 2 ? 'before' : 'after' } }
      }),
    /** For an item's `data-drop`. */
    sideOf: (id: string) => (over()?.place?.id === id ? over()?.place?.side : undefined),
    isOver: (group: string) => over()?.group === group,
  }
}

const itemType = 'application/x-vibeward-item'
