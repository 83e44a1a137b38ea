import { createSignal } from 'solid-js'
import type { Proposal } from '#core/map/review/proposal'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import type { Link } from '../link/link'
import type { Database } from '../store/database'

/** Storing many holds up the page, so that waits for a pause in the changes. */
const storedAtOnce = 500
const pauseMs = 5000

const [fetched, setFetched] = createSignal<{ id: string; all: Proposal[] }>()
/** One project's proposals, as this tab last had them from the bridge. */
export { fetched }

// Shared by all fetchers: the bridge leaves out what it sent to this tab last.
const inOrder = oneAtATime()
const storing = new Map<string, number>()

/** Gives the function that fetches a project's proposals, and keeps them for offline. */
export function proposalFetcher(link: Link, database: Database) {
  return (id: string) =>
    inOrder(async () => {
      const last = fetched()?.id === id ? fetched() : undefined
      const known = new Map(last?.all.map((proposal) => [proposal.id, proposal]))
      const sent = await link.call('review.list', { projectId: id, sinceLast: last !== undefined })
      const all = sent.map((each) => (typeof each === 'string' ? known.get(each)! : each))
      if (last?.all.length === all.length && all.every((each, at) => each === last.all[at])) return
      setFetched({ id, all })
      clearTimeout(storing.get(id))
      // Without room for them, only offline use suffers.
      const store = () => void database.proposals.put(all, id).catch(() => {})
      if (all.length <= storedAtOnce) store()
      else storing.set(id, window.setTimeout(store, pauseMs))
    })
}
