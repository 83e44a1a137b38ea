import { useServices } from '../services'
import { createAutosave } from '../map/autosave'
import { editLabel } from '../map/field-words'
import type { Plan, PlanItem, PlanKind } from './plan'

export type EditedItem<Item extends PlanItem> = ReturnType<typeof createEditedItem<Item>>

/** A phase or ticket that saves itself as it is edited. */
export function createEditedItem<Item extends PlanItem>(plan: Plan, kind: Item['kind'], id: string) {
  const { maps } = useServices()
  const form = createAutosave<Item, Item | undefined>({
    projectId: plan.projectId,
    key: `${kind}/${id}`,
    changes: plan.heads,
    read: () => maps.readAll<PlanKind>(plan.projectId, kind, [id]) as Promise<Item[]>,
    valueOf: ([record]) => record,
    editsFor: ([base], typed) => [{ base, next: tidied(typed, base?.name) }],
    label: ([edit]) => editLabel(edit?.base as Item | undefined, edit?.next as Item),
  })
  return {
    ...form,
    kind,
    /** Only while `value` is there. */
    item: () => form.value() as Item,
    type: (fields: Partial<Item>) => form.type({ ...form.value()!, ...fields }),
    set: (fields: Partial<Item>) => form.set({ ...form.value()!, ...fields }),
  }
}

function tidied(item: PlanItem, lastName = ''): PlanItem {
  const name = item.name.trim() || lastName
  if (item.kind === 'phase') return { ...item, name }
  return { ...item, name, criteria: item.criteria.filter(({ text }) => text.trim() !== '') }
}
