import Archive from 'virtual:icons/archive'
import { createSignal, Show } from 'solid-js'
import { useServices } from '../services'
import { IconButton } from '../ui/Button'
import type { Choice } from '../ui/ChoiceList'
import { Picker } from '../ui/Picker'
import { toast } from '../ui/toast'

/** Brings back a deleted node, phase or ticket, also after Undo has forgotten it. */
export function RestoreButton(props: {
  projectId: string
  kind: 'node' | 'phase' | 'ticket'
  onRestored: (id: string) => void
}) {
  const { maps } = useServices()
  const [deleted, setDeleted] = createSignal<Choice[]>()

  async function listDeleted(): Promise<void> {
    const records = await maps.deleted(props.projectId, props.kind)
    if (records.length === 0) return toast(`There are no deleted ${props.kind}s.`)
    setDeleted(
      records.map((next) => ({
        label: next.name,
        detail: next.content.slice(0, 200),
        choose: () =>
          maps
            .save(props.projectId, `Restore ${next.name}`, [{ next }])
            .then(() => props.onRestored(next.id)),
      })),
    )
  }

  return (
    <>
      <IconButton label="Recently deleted" icon={Archive} onClick={listDeleted} />
      <Show when={deleted()}>
        {(choices) => (
          <Picker
            label={`Restore a deleted ${props.kind}`}
            choices={choices()}
            onClose={() => setDeleted()}
          />
        )}
      </Show>
    </>
  )
}
