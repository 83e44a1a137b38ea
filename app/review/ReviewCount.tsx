import { createEffect, createMemo, createSignal, on, onCleanup } from 'solid-js'
import { messageOf } from '#core/text/message-of'
import { Disconnected } from '../link/link'
import { useServices } from '../services'
import { Count } from '../ui/Count'
import { proposalFetcher } from '../map/fetched-proposals'
import { createWaiting } from '../map/waiting-proposals'

const [problem, setProblem] = createSignal<string>()
/** Why the open project's files are not being watched. */
export { problem as watchProblem }

/** Always in the sidebar, so it is also what keeps the open project's proposals cached. */
export default function ReviewCount() {
  const { database, link, projects } = useServices()
  const projectId = createMemo(() => projects.current()?.id ?? '')
  const waiting = createWaiting(projectId)
  const fetchOf = proposalFetcher(link, database)

  async function fetchProposals(): Promise<void> {
    const id = projectId()
    if (id === '' || !projects.exchanged()) return
    try {
      await fetchOf(id)
      setProblem()
    } catch (error) {
      if (!(error instanceof Disconnected) && id === projectId()) setProblem(messageOf(error))
    }
  }

  const refresh = () => void fetchProposals()
  createEffect(on([projectId, projects.exchanged], refresh))
  link.on('reviewChanged', (changed) => changed.projectId === projectId() && refresh())
  // Folders that git ignores are not watched, only looked at now and then.
  window.addEventListener('focus', refresh)
  onCleanup(() => window.removeEventListener('focus', refresh))

  return <Count of={waiting()?.proposals.length} />
}
