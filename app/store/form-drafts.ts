import type { Database } from './database'

const lockOf = (tab: string) => `vibeward.tab.${tab}`

/**
 * What was typed into forms and not saved, by a name of the form's choosing. A draft belongs to the tab that typed
 * it. Once that tab is closed or reloaded, the next to ask takes it over.
 */
export function createFormDrafts(database: Database) {
  const { formDrafts } = database
  const tab = crypto.randomUUID()
  const ownKey = (name: string) => `${name}#${tab}`
  /** What is on its way to the database, or found no room there. Undefined drops a draft. */
  const unwritten = new Map<string, unknown>()
  const writing = new Set<string>()
  // Never released: the browser does that when the tab goes, however it goes.
  void navigator.locks.request(lockOf(tab), () => new Promise(() => {}))

  async function write(key: string): Promise<void> {
    if (writing.has(key)) return
    writing.add(key)
    try {
      while (unwritten.has(key)) {
        const draft = unwritten.get(key)
        await (draft === undefined ? formDrafts.delete(key) : formDrafts.put(draft, key))
        if (unwritten.get(key) === draft) unwritten.delete(key)
      }
    } finally {
      writing.delete(key)
    }
  }

  async function abandonedKeys(): Promise<string[]> {
    const keys = await formDrafts.toCollection().primaryKeys()
    const { held = [] } = await navigator.locks.query()
    const isAlive = (owner = '') => owner === tab || held.some(({ name }) => name === lockOf(owner))
    return keys.filter((key) => !isAlive(key.split('#')[1]))
  }

  async function takeOver(name: string): Promise<unknown> {
    const key = (await abandonedKeys()).find((other) => other.split('#')[0] === name)
    if (key === undefined) return undefined
    return database.transaction('rw', formDrafts, async () => {
      const draft = await formDrafts.get(key)
      await formDrafts.delete(key)
      if (draft !== undefined) await formDrafts.put(draft, ownKey(name))
      return draft
    })
  }

  window.addEventListener('beforeunload', (event) => {
    if ([...unwritten.values()].some((draft) => draft !== undefined)) event.preventDefault()
  })

  return {
    async get<Draft>(name: string) {
      const key = ownKey(name)
      const own = unwritten.has(key) ? unwritten.get(key) : await formDrafts.get(key)
      return (own ?? (await takeOver(name))) as Draft | undefined
    },

    /** Plain data only, and a new value each time. Without one, the draft is dropped. */
    set(name: string, draft?: unknown): void {
      unwritten.set(ownKey(name), draft)
      // With storage full it stays in memory, leaving the page asks first, and saving names the cause.
      write(ownKey(name)).catch(() => {})
    },

    /** Offers each draft that no tab has, and drops those for which `save` gives true. */
    async saveAbandoned(save: (draft: unknown) => Promise<boolean>): Promise<void> {
      for (const key of await abandonedKeys()) {
        if (await save(await formDrafts.get(key))) await formDrafts.delete(key)
      }
    },
  }
}
