import { liveQuery } from 'dexie'
import { createSignal, onCleanup, type Accessor } from 'solid-js'

/** A Dexie query as a signal. It follows writes from every tab. */
export function createLive<Value>(query: () => Promise<Value>): Accessor<Value | undefined> {
  const [value, setValue] = createSignal<Value>()
  const subscription = liveQuery(query).subscribe((next) => setValue(() => next))
  onCleanup(() => subscription.unsubscribe())
  return value
}
