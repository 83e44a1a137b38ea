import { createSignal, type Accessor } from 'solid-js'

/** A signal that outlives its component, and a reload, for as long as the tab. Set it to nothing once it is used. */
export function createHalfTyped<Value>(name: string): [Accessor<Value | undefined>, (value?: Value) => void] {
  const key = `vibeward.typed.1.${name}`
  const [value, setValue] = createSignal(JSON.parse(sessionStorage.getItem(key) ?? 'null') as Value | null)
  function set(next?: Value): void {
    setValue(() => next ?? null)
    // First, so that an older copy cannot come back if this one does not fit.
    sessionStorage.removeItem(key)
    try {
      if (next !== undefined) sessionStorage.setItem(key, JSON.stringify(next))
    } catch {
      // Too large to keep. It is still on the screen.
    }
  }
  return [() => value() ?? undefined, set]
}
