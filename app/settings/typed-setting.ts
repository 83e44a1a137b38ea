import { createSignal, onCleanup, onMount } from 'solid-js'
import { messageOf } from '#core/text/message-of'

/**
 * What is being typed into a setting. Half a permission must never take effect, so it is saved only on leaving the
 * field, the screen or the page. Until then it is kept for this tab, and so outlives a reload.
 */
export function createTypedSetting<Typed>(name: string, save: (typed: Typed) => Promise<unknown>) {
  const key = `vibeward.typed/${name}`
  const kept = sessionStorage.getItem(key)
  const [typed, setTyped] = createSignal(kept === null ? undefined : (JSON.parse(kept) as Typed))
  const [problem, setProblem] = createSignal<string>()

  function type(next?: Typed): void {
    setTyped(() => next)
    setProblem()
    if (next === undefined) sessionStorage.removeItem(key)
    else sessionStorage.setItem(key, JSON.stringify(next))
  }

  async function finish(): Promise<void> {
    const saving = typed()
    if (saving === undefined) return
    try {
      await save(saving)
      if (typed() === saving) type()
    } catch (error) {
      if (typed() === saving) setProblem(messageOf(error))
    }
  }

  const leave = () => void finish()
  onMount(leave)
  window.addEventListener('beforeunload', leave)
  onCleanup(() => {
    window.removeEventListener('beforeunload', leave)
    leave()
  })

  return { typed, problem, type, finish }
}
