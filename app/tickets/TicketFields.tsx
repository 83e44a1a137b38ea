import { createMemo } from 'solid-js'
import { ticketStatuses } from '#core/map/choices'
import type { MapHeads } from '#core/map/map-heads'
import { phaseIdOf, phasesOf, type Ticket } from '#core/map/plan'
import { statusName } from '../map/field-words'
import { Select } from '../ui/Select'

export type Filing = Pick<Ticket, 'status' | 'phaseId'>

/** With the empty id, for no phase, last. */
export const phaseIds = (heads: MapHeads) => [...phasesOf(heads).map(({ id }) => id), '']

export const phaseName = (heads: MapHeads, id = '') => heads.get('phase', id)?.name ?? 'No phase'

export function TicketFields(props: {
  heads: MapHeads
  ticket: Filing
  onChange: (fields: Partial<Filing>) => void
}) {
  const phaseId = createMemo(() => phaseIdOf(props.heads, props.ticket))
  return (
    <>
      <Select
        label="Status"
        options={ticketStatuses}
        nameOf={statusName}
        value={props.ticket.status}
        onChange={(status) => props.onChange({ status })}
      />
      <Select
        label="Phase"
        options={phaseIds(props.heads)}
        nameOf={(id) => phaseName(props.heads, id)}
        value={phaseId()}
        onChange={(id) => props.onChange({ phaseId: id || undefined })}
      />
    </>
  )
}
