import { onShortcut } from './shortcuts'

/**
 * J and K for a list of links in which only the open one is a tab stop. Gives the list's own key handler,
 * for the arrows.
 */
export function createLinkKeys(does: string, step: (by: number) => void) {
  onShortcut({ key: 'j', repeats: true }, does, () => step(1))
  onShortcut({ key: 'k', repeats: true }, does, () => step(-1))

  return (event: KeyboardEvent & { currentTarget: HTMLElement }): void => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (!by) return
    event.preventDefault()
    step(by)
    const list = event.currentTarget
    requestAnimationFrame(() => list.querySelector<HTMLElement>('a[tabindex="0"]')?.focus())
  }
}
