import { createEffect, createSignal, on, onCleanup } from 'solid-js'
import { editsToApprove, planImport, type Step } from '#core/map/importers/import-plan'
import type { Offer } from '#core/map/importers/offer'
import { messageOf } from '#core/text/message-of'
import { Disconnected } from '../link/link'
import { useServices } from '../services'
import { proposalFetcher } from '../map/fetched-proposals'
import { createMapHeads } from '../map/map-heads'
import { whileNoneSyncs } from '../store/map-sync'
import type { UndoStep } from '../store/maps'

export interface Progress {
  doing: 'Reading files' | 'Importing'
  done: number
  total: number
}

/** Each batch is one transaction. A cancel takes effect between batches. */
const itemsAtOnce = 250

/** Scans a project, keeps the offer's plan in step with the map, and stores what is approved. */
export function createImporting(projectId: string) {
  const { database, link, maps, projects } = useServices()
  const [offer, setOffer] = createSignal<Offer>()
  const [plan, setPlan] = createSignal<Step[]>()
  const [progress, setProgress] = createSignal<Progress>({ doing: 'Reading files', done: 0, total: 0 })
  /** Several batches are being stored. The dialog closes after them, so the plan need not follow, unless one fails. */
  const [storing, setStoring] = createSignal(false)
  const heads = createMapHeads(() => (storing() ? '' : projectId))
  const [problem, setProblem] = createSignal<string>()
  let cancelled = false
  let plans = 0

  const fail = (error: unknown) => void setProblem(messageOf(error))

  async function scan(): Promise<void> {
    const found = await link.call('import.scan', { projectId })
    // The shared map is offered first, so nothing may be approved before it is known. Review reports a failure.
    if (found?.hasSharedMap) await proposalFetcher(link, database)(projectId).catch(() => {})
    if (found) setOffer(found)
  }

  link.on('importProgress', ({ read, total }) => setProgress({ doing: 'Reading files', done: read, total }))
  createEffect(
    on([projects.exchanged, link.state], ([connected, state]) => {
      if (offer()) return
      setProblem(state === 'online' || state === 'connecting' ? undefined : new Disconnected().message)
      if (connected) scan().catch(fail)
    }),
  )
  onCleanup(() => {
    cancelled = true
    // With the connection gone, so is the scan.
    if (!offer()) link.call('import.cancel', {}).catch(() => {})
  })

  async function read(ids: string[]) {
    const rows = await database.mapRows.bulkGet(ids.map((id) => [projectId, id]))
    return rows.map((row) => row && (row.record ?? null))
  }

  createEffect(() => {
    const [items, current, turn] = [offer()?.items, heads(), ++plans]
    if (!items || !current || storing()) return
    planImport(items, { heads: current, read }).then((steps) => turn === plans && setPlan(steps), fail)
  })

  /** Gives the steps of Undo, which are fewer than asked for if it was cancelled. */
  async function approve(chosen: Step[]): Promise<{ saved: UndoStep[]; finished: boolean }> {
    const groups = editsToApprove(chosen, plan() ?? [])
    const label = chosen.length === 1 ? `Import ${chosen[0]!.item.name}` : 'Import'
    const saved: UndoStep[] = []
    let done = 0
    cancelled = false
    async function store(): Promise<void> {
      for (; done < groups.length && !cancelled; done += itemsAtOnce) {
        setProgress({ doing: 'Importing', done, total: groups.length })
        saved.push(await maps.save(projectId, label, groups.slice(done, done + itemsAtOnce).flat()))
      }
    }
    setStoring(groups.length > itemsAtOnce)
    await (storing() ? whileNoneSyncs(projectId, store) : store()).catch((error: unknown) => {
      setStoring(false)
      throw error
    })
    return { saved, finished: done >= groups.length }
  }

  return {
    heads,
    plan,
    problem,
    approve,
    unreadable: () => offer()?.unreadable ?? [],
    progress: () => (storing() || !plan() ? progress() : undefined),
    cancel: () => void (cancelled = true),
  }
}
