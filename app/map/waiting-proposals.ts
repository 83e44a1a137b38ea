import { createMemo, on, untrack, type Accessor } from 'solid-js'
import { MapHeads } from '#core/map/map-heads'
import { isDecided } from '#core/map/review/proposal'
import { useServices } from '../services'
import { createLive } from '../store/live'
import { createMapHeads } from './map-heads'
import { fetched } from './fetched-proposals'

const decisionsIn = (heads: MapHeads) => heads.list('decision')

/** The cached proposals that have no decision yet. A decision made offline counts at once. */
export function createWaiting(projectId: Accessor<string>) {
  const { database } = useServices()
  // The stored ones stand in until the bridge has answered.
  const unfetched = createMemo(() => (fetched()?.id === projectId() ? undefined : projectId()))
  const source = createMemo(
    on(unfetched, (id) =>
      id === undefined
        ? () => fetched()?.all
        : createLive(async () => (await database.proposals.get(id)) ?? []),
    ),
  )
  const all = createMemo(() => source()())
  // With nothing proposed, the map need not be loaded.
  const heads = createMapHeads(() => (all()?.length ? projectId() : ''))
  // The same list until a decision changes, so other edits cost nothing here.
  const decided = createMemo(() => heads()?.memo(decisionsIn, ['decision']))
  return createMemo(() => {
    const proposals = all()
    if (proposals?.length === 0) return { decisions: new MapHeads(), proposals }
    const decisions = proposals && decided() && untrack(heads)
    return (
      decisions && { decisions, proposals: proposals.filter((proposal) => !isDecided(proposal, decisions)) }
    )
  })
}
