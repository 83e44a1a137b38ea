import { createComputed, createSignal, on, untrack, type JSX } from 'solid-js'
import { Portal } from 'solid-js/web'

type Draw = (close: () => void) => JSX.Element

/** Gives a function that opens a dialog. It stays until it closes, the next one opens, or the calling component goes. */
export function createDialogSlot(): (draw: Draw) => void {
  const [shown, setShown] = createSignal<Draw>()
  createComputed(
    on(shown, (draw) => {
      const close = () => void setShown((now) => (now === draw ? undefined : now))
      return draw && <Portal>{untrack(() => draw(close))}</Portal>
    }),
  )
  return (draw) => void setShown(() => draw)
}
