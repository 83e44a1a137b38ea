import { createEffect, createSignal, on } from 'solid-js'
import { cancelled } from '#core/map/topology/cancelled'
import { coalesced } from '#core/protocol/one-at-a-time'
import { messageOf } from '#core/text/message-of'
import { Disconnected } from '../link/link'
import { useServices } from '../services'

/** Raise it when what the bridge sends changes shape: older copies are then ignored. */
const format = 2

/**
 * Something the bridge works out, shown at once from this browser's last copy and kept under `name` for offline.
 * `fetch` gives undefined if the copy is still current.
 */
export function createBridgeCopy<Value>(
  name: string,
  fetch: (known: NoInfer<Value> | undefined) => Promise<Value | undefined>,
) {
  const { database, projects } = useServices()
  const [value, setValue] = createSignal<Value>()
  const [loaded, setLoaded] = createSignal(false)
  const [problem, setProblem] = createSignal<string>()
  const key = `topology${format}/${name}`

  async function load(): Promise<void> {
    const stored = (await database.caches.get(key).catch(() => undefined)) as Value | undefined
    setValue(() => stored)
    setLoaded(true)
  }

  let isWanted = false
  const catchUp = coalesced(async () => {
    if (!loaded()) await load()
    if (!projects.exchanged() || !isWanted) return
    setProblem()
    const fresh = await fetch(value()).catch((error: unknown) => {
      // A refresh that waits behind this one must not restart what the person has just cancelled.
      if (messageOf(error) === cancelled) isWanted = false
      throw error
    })
    if (fresh === undefined) return
    setValue(() => fresh)
    // Without room for it, only offline use suffers.
    await database.caches.put(fresh, key).catch(() => {})
  })
  const fail = (error: unknown) => error instanceof Disconnected || setProblem(messageOf(error))
  function refresh(): void {
    isWanted = true
    catchUp().catch(fail)
  }
  createEffect(on(projects.exchanged, refresh))

  return { value, loaded, problem, refresh }
}
