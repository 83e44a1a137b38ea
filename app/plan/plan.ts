import { createSignal } from 'solid-js'
import type { MapHeads } from '#core/map/map-heads'
import { idOf } from '#core/map/new-records'
import { ordersToMove, type Beside } from '#core/map/ordering'
import { phasesOf, ticketsOf, type Phase, type Ticket } from '#core/map/plan'
import type { Edit, RecordOf } from '#core/map/records'
import { offerUndo } from '../map/UndoButton'
import { useServices } from '../services'
import { createMapHeads } from '../map/map-heads'

export type PlanItem = Phase | Ticket
export type PlanKind = PlanItem['kind']
export type Plan = ReturnType<typeof createPlan>

interface Named<K> {
  kind: K
  id: string
  name: string
}

function nameAll(items: Named<PlanKind>[]): string {
  return items.length === 1 ? items[0]!.name : `${items.length.toLocaleString()} ${items[0]?.kind}s`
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

  async function save(label: string, edits: Edit[]) {
    const step = await maps.save(projectId, label, edits)
    // Ahead of the database's own word, so that the next key acts on what this one did.
    for (const edit of step.made) heads().apply(idOf(edit), edit.next)
    noteSave()
    return step
  }

  async function recordsOf<K extends PlanKind>(items: Named<K>[]): Promise<RecordOf<K>[]> {
    const ids = items.map(({ id }) => id)
    return items[0] ? maps.readAll(projectId, items[0].kind, ids) : []
  }

  return {
    projectId,
    heads,
    isLoaded: () => stored() !== undefined,
    add: (next: Phase | Ticket) => save(`Add ${next.name}`, [{ next }]),

    async change<K extends PlanKind>(items: Named<K>[], fields: Partial<RecordOf<K>>): Promise<void> {
      const edits = (await recordsOf(items)).map((base) => ({ base, next: { ...base, ...fields } }))
      await save(`Change ${nameAll(items)}`, edits)
    },

    /** `fields` are those of the group that it lands in. */
    async move<K extends PlanKind>(item: Named<K>, place?: Beside, fields?: Partial<RecordOf<K>>) {
      const all = item.kind === 'phase' ? phasesOf(heads()) : ticketsOf(heads())
      const orders = place ? ordersToMove(all, item.id, place) : new Map<string, number>()
      const records = await maps.readAll<PlanKind>(projectId, item.kind, [
        ...new Set([item.id, ...orders.keys()]),
      ])
      const edits = records.map((base) => ({
        base,
        next: { ...base, ...(base.id === item.id && fields), order: orders.get(base.id) ?? base.order },
      }))
      await save(`Move ${item.name}`, edits)
    },

    async remove(items: Named<PlanKind>[], aftermath = ''): Promise<void> {
      const edits = (await recordsOf(items)).map((base) => ({ base }))
      offerUndo(maps, `Deleted ${nameAll(items)}${aftermath}`, await save(`Delete ${nameAll(items)}`, edits))
    },
  }
}
