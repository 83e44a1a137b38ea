import Plus from 'virtual:icons/plus'
import X from 'virtual:icons/x'
import { For, type JSX } from 'solid-js'
import type { Head } from '#core/map/heads'
import { ItemSection } from '../plan/ItemSection'
import { Button, IconButton } from '../ui/Button'
import { createPicker } from '../ui/Picker'

interface LinksProps<Linked> {
  title: string
  action: string
  ids: string[]
  find: (id: string) => Linked | undefined
  candidates: () => readonly Linked[]
  pathOf: (id: string) => string
  mark: (linked: Linked) => JSX.Element
  onChange: (ids: string[]) => Promise<void>
}

/** A ticket's links to nodes or other tickets. A link to a deleted one is hidden, and comes back with it. */
export function Links<Linked extends Head<'node' | 'ticket'>>(props: LinksProps<Linked>) {
  const pick = createPicker()
  const choices = () =>
    props
      .candidates()
      .filter(({ id }) => !props.ids.includes(id))
      .map(({ id, name, source, summary }) => ({
        label: name,
        detail: source?.path ?? summary,
        choose: () => props.onChange([...props.ids, id]),
      }))
  return (
    <ItemSection
      title={props.title}
      actions={
        <Button variant="quiet" icon={Plus} onClick={() => pick(props.action, choices)}>
          {props.action}
        </Button>
      }
    >
      <ul>
        <For each={props.ids.flatMap((id) => props.find(id) ?? [])}>
          {(linked) => (
            <li class="item-link">
              <a href={props.pathOf(linked.id)}>
                {props.mark(linked)}
                <span class="truncate">{linked.name}</span>
              </a>
              <IconButton
                label={`Unlink ${linked.name}`}
                icon={X}
                onClick={() => props.onChange(props.ids.filter((id) => id !== linked.id))}
              />
            </li>
          )}
        </For>
      </ul>
    </ItemSection>
  )
}
