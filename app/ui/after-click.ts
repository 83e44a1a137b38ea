let isPressed = false
const waiting: (() => void)[] = []

window.addEventListener('pointerdown', () => (isPressed = true), true)
// A native menu swallows the pointer's release, so a key press also ends the click.
for (const release of ['pointerup', 'pointercancel', 'keydown']) {
  window.addEventListener(
    release,
    () => {
      isPressed = false
      for (const run of waiting.splice(0)) setTimeout(run)
    },
    true,
  )
}

/** Waits for a click in progress to end. If the page moved between press and release, the click would miss. */
export function afterClick(run: () => void): void {
  if (isPressed) waiting.push(run)
  else run()
}
