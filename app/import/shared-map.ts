import { createMemo, type Accessor } from 'solid-js'
import { decisionEdits } from '#core/map/review/proposal'
import { sharedAdditions } from '#core/map/review/shared'
import { counted } from '#core/text/numbers'
import { createWaiting } from '../map/waiting-proposals'
import { useServices } from '../services'

/** What a team committed and this map lacks. Importing the same files before taking it would make false conflicts. */
export function createSharedMap(projectId: Accessor<string>) {
  const { maps } = useServices()
  const waiting = createWaiting(projectId)
  const additions = createMemo(() => sharedAdditions(waiting()?.proposals ?? []))
  const size = () => counted(additions().length, 'item')

  async function take(): Promise<void> {
    const text = `Took ${size()} from the shared map.`
    const edits = additions().flatMap((proposal) => decisionEdits(proposal, 'accepted', waiting()!.decisions))
    await maps.save(projectId(), 'Take the shared map', edits, text)
  }

  return { isOffered: () => additions().length > 0, size, take }
}
