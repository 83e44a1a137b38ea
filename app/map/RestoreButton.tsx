import Archive from 'virtual:icons/archive'
import type { RecordOf } from '#core/map/records'
import { useServices } from '../services'
import { IconButton } from '../ui/Button'
import { createPicker } from '../ui/Picker'
import { toast } from '../ui/toast'

/** Brings back a deleted node, phase or ticket, also after Undo has forgotten it. */
export function RestoreButton(props: {
  projectId: string
  kind: 'node' | 'phase' | 'ticket'
  onRestored: (id: string) => void
}) {
  const { maps } = useServices()
  const pick = createPicker()

  async function restore(next: RecordOf<typeof props.kind>): Promise<void> {
    await maps.save(props.projectId, `Restore ${next.name}`, [{ next }])
    props.onRestored(next.id)
  }

  async function listDeleted(): Promise<void> {
    const records = await maps.deleted(props.projectId, props.kind)
    if (records.length === 0) return toast(`There are no deleted ${props.kind}s.`)
    pick(`Restore a deleted ${props.kind}`, () =>
      records.map((next) => ({
        label: next.name,
        detail: next.content.slice(0, 200),
        choose: () => restore(next),
      })),
    )
  }

  return <IconButton label="Recently deleted" icon={Archive} onClick={listDeleted} />
}
