import type { Icon } from 'virtual:icons'
import Circle from 'virtual:icons/circle'
import CircleCheck from 'virtual:icons/circle-check'
import CircleDashed from 'virtual:icons/circle-dashed'
import CircleDot from 'virtual:icons/circle-dot'
import CirclePause from 'virtual:icons/circle-pause'
import CircleX from 'virtual:icons/circle-x'
import Contrast from 'virtual:icons/contrast'
import { Dynamic } from 'solid-js/web'
import type { Phase, Ticket } from '#core/map/plan'
import { statusName } from '../map/field-words'
import type { Tone } from '../ui/Badge'

type Status = (Phase | Ticket)['status']

const statuses: Record<Status, { icon: Icon; tone: Tone }> = {
  planned: { icon: CircleDashed, tone: 'neutral' },
  active: { icon: Contrast, tone: 'warning' },
  todo: { icon: Circle, tone: 'neutral' },
  in_progress: { icon: Contrast, tone: 'warning' },
  review: { icon: CircleDot, tone: 'violet' },
  done: { icon: CircleCheck, tone: 'success' },
  deferred: { icon: CirclePause, tone: 'neutral' },
  cancelled: { icon: CircleX, tone: 'neutral' },
}

export function StatusIcon(props: { status: Status }) {
  return (
    <span
      class="status-icon"
      data-tone={statuses[props.status].tone}
      role="img"
      aria-label={statusName(props.status)}
    >
      <Dynamic component={statuses[props.status].icon} aria-hidden="true" />
    </span>
  )
}

/** In a row. The keyboard has S for it, so Tab passes it by. */
export function StatusButton(props: { item: { name: string; status: Status }; onClick: () => void }) {
  return (
    <button
      type="button"
      class="status-button"
      tabIndex={-1}
      aria-label={`Status of ${props.item.name}: ${statusName(props.item.status)}`}
      title={statusName(props.item.status)}
      onClick={() => props.onClick()}
    >
      <StatusIcon status={props.item.status} />
    </button>
  )
}
