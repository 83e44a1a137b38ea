import { createEffect } from 'solid-js'
import type { Step } from '#core/map/importers/import-plan'

export interface Ticks {
  isTicked: (step: Step) => boolean
  set: (steps: Step[], ticked: boolean) => void
}

/** One box for any number of items. Those that are in the map already do not count. */
export function Tick(props: { label: string; steps: Step[]; ticks: Ticks; tabIndex?: number }) {
  let box!: HTMLInputElement
  const open = () => props.steps.filter(({ state }) => state !== 'imported')
  createEffect(() => {
    const ticked = open().filter(props.ticks.isTicked).length
    box.checked = ticked > 0
    box.indeterminate = ticked > 0 && ticked < open().length
  })
  return (
    <input
      ref={box}
      class="import-tick"
      type="checkbox"
      aria-label={`Select ${props.label}`}
      tabIndex={props.tabIndex}
      disabled={open().length === 0}
      onChange={() => props.ticks.set(open(), box.checked)}
    />
  )
}
