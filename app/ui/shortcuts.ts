import { onCleanup } from 'solid-js'
import { toastError } from './toast'

export interface Shortcut {
  key: string
  /** Ctrl, or Cmd on macOS. */
  mod?: boolean
  shift?: boolean
  alt?: boolean
  /** Panel shortcuts leave text fields alone; this one does not. */
  whileTyping?: boolean
  /** Goes on while the key is held down. Only for what does no harm, such as moving through a list. */
  repeats?: boolean
  /** Its heading in the shortcut sheet, unless it belongs to the screen. */
  group?: string
}

/** A line of the shortcut sheet. */
export interface KeyHelp {
  shortcut: Shortcut
  does: string
}

const onMac = navigator.userAgent.includes('Mac')
const signs: Record<string, string> = {
  ArrowUp: '↑',
  ArrowDown: '↓',
  ArrowLeft: '←',
  ArrowRight: '→',
  Escape: 'Esc',
  ' ': 'Space',
}
const explained = new Set<KeyHelp>()

export function keyLabel({ key, mod, shift, alt }: Shortcut): string {
  const name = signs[key] ?? (key.length === 1 ? key.toUpperCase() : key)
  const held = onMac
    ? [alt && '⌥', shift && '⇧', mod && '⌘']
    : [mod && 'Ctrl+', alt && 'Alt+', shift && 'Shift+']
  return held.filter(Boolean).join('') + name
}

export function ariaKeys({ key, mod, shift }: Shortcut): string {
  return [mod && (onMac ? 'Meta' : 'Control'), shift && 'Shift', key].filter(Boolean).join('+')
}

/** Binds a key, and lists it in the shortcut sheet, for as long as the calling component lives. A failure is shown. */
export function onShortcut(shortcut: Shortcut, does: string, run: () => unknown): void {
  function listen(event: KeyboardEvent): void {
    if (event.defaultPrevented || !matches(shortcut, event) || document.querySelector('dialog:modal')) return
    // On macOS, Ctrl with a letter moves the text cursor.
    if (isTextField(event.target) && (!shortcut.whileTyping || (onMac && event.ctrlKey))) return
    // In a select, a letter picks the option that starts with it.
    if (event.target instanceof HTMLSelectElement && !shortcut.mod && !shortcut.whileTyping) return
    event.preventDefault()
    if (!event.repeat || shortcut.repeats) (async () => run())().catch(toastError)
  }
  window.addEventListener('keydown', listen)
  onCleanup(() => window.removeEventListener('keydown', listen))
  explain({ shortcut, does })
}

/** Lists in the shortcut sheet the keys that a list or field handles itself. */
export function explainKeys(group: string, keysByUse: Record<string, (string | Shortcut)[]>): void {
  for (const [does, keys] of Object.entries(keysByUse)) {
    for (const key of keys)
      explain({ shortcut: { ...(typeof key === 'string' ? { key } : key), group }, does })
  }
}

export function liveKeys(): KeyHelp[] {
  return [...explained]
}

/** The key belongs to an input method. Safari ends a composition before its Enter arrives, and marks that 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229
}

export const isEnter = (event: KeyboardEvent) =>
  event.key === 'Enter' && !event.shiftKey && !isComposing(event)

function explain(help: KeyHelp): void {
  explained.add(help)
  onCleanup(() => explained.delete(help))
}

function matches({ key, mod = false, shift = false, alt = false }: Shortcut, event: KeyboardEvent): boolean {
  if (isComposing(event) || alt !== event.altKey || mod !== (event.ctrlKey || (onMac && event.metaKey)))
    return false
  // Digits and signs need Shift on some layouts.
  if (/^[a-z]/i.test(key) && shift !== event.shiftKey) return false
  return event.key.toLowerCase() === key.toLowerCase() || event.code === `Digit${key}`
}

function isTextField(target: EventTarget | null): boolean {
  const fields = 'textarea, input:not([type=checkbox], [type=radio])'
  return target instanceof HTMLElement && (target.isContentEditable || target.matches(fields))
}
