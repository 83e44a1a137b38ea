import type { Remote } from 'comlink'
import { createSignal } from 'solid-js'
import type { ItemType } from '#core/map/search-items'
import type { SearchWorker } from '../../workers/search-worker'

/** The way to the search worker, which starts with the first question and then lives as long as the tab. */
export function createSearchClient() {
  const [changes, setChanges] = createSignal(0)
  let started: Promise<{ remote: Remote<SearchWorker> }> | undefined

  async function start() {
    const worker = new Worker(new URL('../../workers/search-worker.ts', import.meta.url), { type: 'module' })
    const failed = new Promise<never>((_, reject) =>
      worker.addEventListener('error', () =>
        reject(new Error('Search could not start. Reload this window.')),
      ),
    )
    const { wrap, proxy } = await import('comlink')
    const remote = wrap<SearchWorker>(worker)
    await Promise.race([failed, remote.onChange(proxy(() => void setChanges((count) => count + 1)))])
    return { remote }
  }

  return {
    /** Grows whenever an answer may have become outdated. */
    changes,
    search: async (query: string, type?: ItemType) =>
      (await (started ??= start())).remote.search(query, type),
  }
}
