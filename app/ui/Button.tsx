import './Button.css'
import type { Icon } from 'virtual:icons'
import { createSignal, mergeProps, Show, splitProps, type JSX } from 'solid-js'
import { Dynamic } from 'solid-js/web'
import { toastError } from './toast'

interface ButtonProps extends Omit<JSX.ButtonHTMLAttributes<HTMLButtonElement>, 'onClick'> {
  variant?: 'primary' | 'plain' | 'quiet' | 'danger'
  icon?: Icon
  /** While a returned promise runs, more clicks are ignored. Its failure is shown to the person. */
  onClick?: () => unknown
}

export function Button(props: ButtonProps) {
  const [own, native] = splitProps(props, ['variant', 'icon', 'onClick', 'children', 'class'])
  const [busy, setBusy] = createSignal(false)

  async function click(): Promise<void> {
    if (busy()) return
    setBusy(true)
    try {
      await own.onClick?.()
    } catch (error) {
      toastError(error)
    }
    setBusy(false)
  }

  return (
    <button
      type="button"
      class={`button ${own.variant ?? 'plain'} ${own.class ?? ''}`}
      aria-busy={busy()}
      onClick={() => void click()}
      {...native}
    >
      <Show when={own.icon}>{(icon) => <Dynamic component={icon()} aria-hidden="true" />}</Show>
      {own.children}
    </button>
  )
}

export function IconButton(props: ButtonProps & { label: string; icon: Icon }) {
  const [own, rest] = splitProps(mergeProps({ variant: 'quiet' as const }, props), ['label', 'class'])
  return <Button aria-label={own.label} title={own.label} class={`square ${own.class ?? ''}`} {...rest} />
}
