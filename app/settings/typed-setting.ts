import { createSignal, onCleanup, onMount } from 'solid-js'
import { messageOf } from '#core/text/message-of'
import { createHalfTyped } from '../ui/half-typed'

/**
 * What is being typed into a setting. Half a permission must never take effect, so it is saved only on leaving the
 * field, the screen or the page. Until then it is kept for this tab, and so outlives a reload.
 */
export function createTypedSetting<Typed>(name: string, save: (typed: Typed) => Promise<unknown>) {
  const [typed, setTyped] = createHalfTyped<Typed>(`setting.${name}`)
  const [problem, setProblem] = createSignal<string>()

  function type(next?: Typed): void {
    setTyped(next)
    setProblem()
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
