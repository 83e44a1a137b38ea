import { Show } from 'solid-js'
import type { Step } from '#core/map/importers/import-plan'
import { Badge, type Tone } from '../ui/Badge'

const badges: Partial<Record<Step['state'], { text: string; tone: Tone }>> = {
  imported: { text: 'In the map', tone: 'success' },
  changed: { text: 'Changed', tone: 'info' },
  displaces: { text: 'Differs from yours', tone: 'warning' },
  deleted: { text: 'You deleted it', tone: 'neutral' },
  unshared: { text: 'Not in the shared map', tone: 'neutral' },
}

export function StateBadge(props: { state: Step['state'] }) {
  return (
    <Show when={badges[props.state]}>{(badge) => <Badge tone={badge().tone}>{badge().text}</Badge>}</Show>
  )
}
