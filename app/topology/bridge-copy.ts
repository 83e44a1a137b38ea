import { createEffect, createMemo, createSignal, on, onCleanup, type Accessor } from 'solid-js'
import { messageOf } from '#core/text/message-of'
import { Disconnected } from '../link/link'
import { useServices } from '../services'

/** Raise it when what the bridge sends changes shape: older copies are then ignored. */
const format = 2

interface Source<Value> {
  /** Names the copy in this browser. Nothing is fetched without one. */
  key: Accessor<string | undefined>
  /** Gives undefined if what this browser has is still current. */
  fetch: (known: Value | undefined) => Promise<Value | undefined>
}

/** Something the bridge works out, shown at once from this browser's last copy and kept for offline. */
export function createBridgeCopy<Value>({ key, fetch }: Source<Value>) {
  const { database, projects } = useServices()
  const [value, setValue] = createSignal<Value>()
  const [loaded, setLoaded] = createSignal(false)
  const [problem, setProblem] = createSignal<string>()
  let refresh = () => {}

  createEffect(
    on(createMemo(key), (name) => {
      setValue()
      setLoaded(false)
      setProblem()
      refresh = () => {}
      if (name === undefined) return
      const storedAs = `topology${format}/${name}`
      let shown = true
      let waiting = false
      onCleanup(() => (shown = false))

      async function load(): Promise<void> {
        const stored = (await database.caches.get(storedAs).catch(() => undefined)) as Value | undefined
        if (!shown) return
        setValue(() => stored)
        setLoaded(true)
      }
      let last = load()
      async function catchUp(): Promise<void> {
        waiting = false
        if (!shown || !projects.exchanged()) return
        setProblem()
        try {
          const fresh = await fetch(value())
          if (!shown || fresh === undefined) return
          setValue(() => fresh)
          // Without room for it, only offline use suffers.
          await database.caches.put(fresh, storedAs).catch(() => {})
        } catch (error) {
          if (shown && !(error instanceof Disconnected)) setProblem(messageOf(error))
        }
      }
      refresh = () => {
        if (!waiting) last = last.then(catchUp)
        waiting = true
      }
      createEffect(on(projects.exchanged, refresh))
    }),
  )

  return { value, loaded, problem, refresh: () => refresh() }
}
