import { createSignal } from 'solid-js'
import type { Head } from '#core/map/heads'
import type { MapHeads } from '#core/map/map-heads'
import { idOf } from '#core/map/new-records'
import { ordersToMove, type Beside } from '#core/map/ordering'
import { phasesOf, ticketsOf, type Phase, type Ticket } from '#core/map/plan'
import type { RecordOf } from '#core/map/records'
import { counted } from '#core/text/numbers'
import { useServices } from '../services'
import { createMapHeads } from '../map/map-heads'
import type { UndoStep } from '../store/maps'

export type PlanItem = Phase | Ticket
export type PlanKind = PlanItem['kind']
export type Plan = ReturnType<typeof createPlan>

interface Named<K> {
  kind: K
  id: string
  name: string
}

function nameAll(items: Named<PlanKind>[]): string {
  return items.length === 1 ? items[0]!.name : counted(items.length, items[0]?.kind ?? '')
}

/** One project's phases and tickets, and the changes that lists make to them. */
export function createPlan(projectId: string) {
  const { maps } = useServices()
  const stored = createMapHeads(() => projectId)
  const [ownSaves, noteSave] = createSignal(undefined, { equals: false })

  /** Only once `isLoaded`. It stays one object as it changes. */
  function heads(): MapHeads {
    ownSaves()
    return stored() as MapHeads
  }

  /** Shows a saved step before the database reports it, so that the next key acts on what this one did. */
  function showAtOnce({ made }: UndoStep): void {
    for (const edit of made) heads().apply(idOf(edit), edit.next)
    noteSave()
  }
  const all = (kind: PlanKind): Head<PlanKind>[] =>
    kind === 'phase' ? phasesOf(heads()) : ticketsOf(heads())

  return {
    projectId,
    heads,
    all,
    isLoaded: () => stored() !== undefined,
    add: (next: PlanItem) => maps.save(projectId, `Add ${next.name}`, [{ next }]).then(showAtOnce),
    change: <K extends PlanKind>(items: Named<K>[], fields: Partial<RecordOf<K>>) =>
      maps.update(projectId, `Change ${nameAll(items)}`, items, fields).then(showAtOnce),

    /** `fields` are those of the group that it lands in. */
    async move<K extends PlanKind>(item: Named<K>, place?: Beside, fields?: Partial<RecordOf<K>>) {
      const orders = place ? ordersToMove(all(item.kind), item.id, place) : new Map<string, number>()
      const ids = [...new Set([item.id, ...orders.keys()])]
      const records = await maps.readAll<PlanKind>(projectId, item.kind, ids)
      const edits = records.map((base) => ({
        base,
        next: { ...base, ...(base.id === item.id && fields), order: orders.get(base.id) ?? base.order },
      }))
      showAtOnce(await maps.save(projectId, `Move ${item.name}`, edits))
    },

    async remove(items: Named<PlanKind>[], aftermath = ''): Promise<void> {
      const what = nameAll(items)
      showAtOnce(await maps.remove(projectId, `Delete ${what}`, items, `Deleted ${what}${aftermath}`))
    },
  }
}
