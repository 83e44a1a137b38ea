import { createSignal } from 'solid-js'
import { messageOf } from '#core/text/message-of'

export interface Toast {
  text: string
  isError?: boolean
  action?: { label: string; run: () => unknown }
  /** What it offers was done another way, so it is hidden. */
  isOver?: () => boolean
}

const [toasts, setToasts] = createSignal<Toast[]>([])
export { toasts }

export function dismissToast(shown: Toast): void {
  setToasts((all) => all.filter((other) => other !== shown))
}

export function toast(text: string, options: Omit<Toast, 'text'> = {}): void {
  const shown = { text, ...options }
  setToasts((all) => [...all.filter((other) => other.text !== text).slice(-2), shown])
  setTimeout(() => dismissToast(shown), options.isError || options.action ? 12_000 : 4000)
}

export function toastError(error: unknown): void {
  toast(messageOf(error), { isError: true })
}
