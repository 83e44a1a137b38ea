import './Toasts.css'
import X from 'virtual:icons/x'
import { createEffect, For, Show } from 'solid-js'
import { Button, IconButton } from './Button'
import { dismissToast, toasts } from './toast'

export function Toasts() {
  let region!: HTMLDivElement
  // Shown anew each time, to stay above a dialog that opened since.
  createEffect(() => {
    toasts()
    region.togglePopover(false)
    region.togglePopover(true)
  })
  return (
    <div ref={region} class="toasts" popover="manual" aria-live="polite">
      <For each={toasts().filter((toast) => !toast.isOver?.())}>
        {(toast) => (
          <div class="toast" role={toast.isError ? 'alert' : undefined}>
            <p class="grow">{toast.text}</p>
            <Show when={toast.action}>
              {(action) => (
                <Button
                  onClick={async () => {
                    await action().run()
                    dismissToast(toast)
                  }}
                >
                  {action().label}
                </Button>
              )}
            </Show>
            <IconButton label="Hide" icon={X} onClick={() => dismissToast(toast)} />
          </div>
        )}
      </For>
    </div>
  )
}
