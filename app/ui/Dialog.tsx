import './Dialog.css'
import X from 'virtual:icons/x'
import { onCleanup, onMount, Show, type JSX } from 'solid-js'
import { IconButton } from './Button'
import { keepFocusIn } from './keep-focus'
import { isComposing } from './shortcuts'

interface DialogProps {
  title: string
  /** A sheet slides in from the right; a picker has no header. */
  shape?: 'box' | 'wide' | 'sheet' | 'full' | 'picker'
  actions?: JSX.Element
  /** Asked for by Escape, the close button or a click outside. The dialog is open for as long as it is rendered. */
  onClose: () => void
  children: JSX.Element
}

export function Dialog(props: DialogProps) {
  let dialog!: HTMLDialogElement
  const opener = document.activeElement
  onMount(() => {
    dialog.showModal()
    keepFocusIn(dialog)
    dialog.querySelector<HTMLElement>('[autofocus], .dialog-body :is(input, textarea, select)')?.focus()
  })
  onCleanup(() => {
    dialog.close()
    if (opener instanceof HTMLElement) opener.focus()
  })

  return (
    <dialog
      ref={dialog}
      class={`dialog ${props.shape ?? 'box'}`}
      aria-label={props.title}
      onKeyDown={(event) => {
        if (event.key !== 'Escape' || event.defaultPrevented || isComposing(event)) return
        event.preventDefault()
        props.onClose()
      }}
      onCancel={(event) => {
        event.preventDefault()
        props.onClose()
      }}
      onMouseDown={(event) => event.target === dialog && props.onClose()}
    >
      <Show when={props.shape !== 'picker'}>
        <header class="row">
          <h2 class="grow truncate">{props.title}</h2>
          {props.actions}
          <IconButton label="Close" icon={X} onClick={() => props.onClose()} />
        </header>
      </Show>
      <div class="dialog-body">{props.children}</div>
    </dialog>
  )
}
