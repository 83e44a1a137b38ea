import { onCleanup } from 'solid-js'

/** For `ref`: focuses an element as soon as it is in the page. */
export const focusSoon = (element: HTMLElement) => queueMicrotask(() => element.focus())

/**
 * When the element that has the focus is removed from `container`, gives the focus to the first match of `next`
 * or else to the nearest thing that was around it. Never to a button, which a key meant for the removed element would press.
 */
export function keepFocusIn(container: HTMLElement, next?: string): void {
  let around: HTMLElement[] = []
  container.addEventListener('focusin', (event) => {
    around = event.composedPath().filter((step) => step instanceof HTMLElement)
  })
  const observer = new MutationObserver(() => {
    if (around[0]?.isConnected !== false) return
    const nearest = around.find((element) => element.isConnected)
    const heir = (next && container.querySelector<HTMLElement>(next)) || nearest
    around = []
    if (!heir || document.activeElement !== document.body) return
    if (heir.tabIndex < 0) heir.tabIndex = -1
    heir.focus({ preventScroll: heir === nearest })
  })
  observer.observe(container, { childList: true, subtree: true })
  onCleanup(() => observer.disconnect())
}
