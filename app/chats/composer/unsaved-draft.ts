import { onCleanup } from 'solid-js'

const format = 1

/** What the bridge may not have yet. */
export interface Unsaved {
  text: string
  /** The draft that the bridge is known to have saved, then those sent since. */
  bases: string[]
  /** Messages that were sent and not acknowledged. */
  sending: { messageId: string; text: string }[]
}

/** Keeps it through a reload. All tabs on a chat share the one copy. */
export function createUnsavedDraft(chatId: string) {
  const key = `vibeward.draft.${chatId}`
  /** As this tab last read or wrote it. */
  let own: string | null = null
  let isNewer = false

  function read(): Unsaved | undefined {
    own = localStorage.getItem(key)
    const stored = JSON.parse(own ?? 'null') as (Unsaved & { format: number }) | null
    isNewer = stored !== null && stored.format > format
    return stored && !isNewer ? stored : undefined
  }

  return {
    read,

    write(unsaved: Unsaved | undefined): void {
      if (isNewer) return
      try {
        if (unsaved) localStorage.setItem(key, (own = JSON.stringify({ format, ...unsaved })))
        else if (localStorage.getItem(key) === own) localStorage.removeItem(key)
      } catch {
        // Too large for this storage; the bridge still saves it. An older copy must not come back.
        localStorage.removeItem(key)
      }
    },

    onChangeInOtherTab(listener: () => void): void {
      const onStorage = (event: StorageEvent) => event.key === key && listener()
      window.addEventListener('storage', onStorage)
      onCleanup(() => window.removeEventListener('storage', onStorage))
    },
  }
}
