import { useNavigate } from '@solidjs/router'
import GitBranchPlus from 'virtual:icons/git-branch-plus'
import Play from 'virtual:icons/play'
import { refuseCircle } from '#core/map/dependencies'
import { ticketsOf, type Ticket } from '#core/map/plan'
import { typeTones } from '../map/node-words'
import { createEditedItem } from '../plan/edited-item'
import { ItemDetail } from '../plan/ItemDetail'
import { ItemSection } from '../plan/ItemSection'
import type { Plan } from '../plan/plan'
import { StatusIcon } from '../plan/statuses'
import { useServices } from '../services'
import { offerCommand, offerInPalette } from '../ui/palette'
import { Badge } from '../ui/Badge'
import { Button, IconButton } from '../ui/Button'
import { LineList } from '../ui/LineList'
import { toastError } from '../ui/toast'
import { Links } from './Links'
import { startTicket } from './start'
import { TicketChats } from './TicketChats'
import { TicketFields } from './TicketFields'
import { WaitingNote } from './WaitingNote'

interface TicketDetailProps {
  plan: Plan
  id: string
  onDelete: (ticket: Ticket) => Promise<void>
  onClose: () => void
}

export function TicketDetail(props: TicketDetailProps) {
  const { plan, id } = props
  const { link, projects } = useServices()
  const navigate = useNavigate()
  const edited = createEditedItem<Ticket>(plan, 'ticket', id)
  const ticket = edited.item
  let starting: Promise<void> | undefined

  async function openChat(inWorktree: boolean): Promise<void> {
    await edited.finish()
    if (edited.value())
      navigate(`/chats/${await startTicket(link, plan, ticket(), inWorktree)}`, { state: { isNew: true } })
  }
  const start = (inWorktree = false) =>
    (starting ??= openChat(inWorktree)
      .catch(toastError)
      .finally(() => (starting = undefined)))
  offerInPalette(() => [{ label: 'Start this ticket in a new worktree', choose: () => start(true) }])
  offerCommand({ key: 'c' }, 'Start this ticket in a chat', () => start())

  function dependOn(ids: string[]): Promise<void> {
    const added = ids.filter((other) => !ticket().dependsOn?.includes(other))
    refuseCircle(plan.heads(), id, added)
    return edited.set({ dependsOn: ids.length > 0 ? ids : undefined })
  }

  const criteria = () => (
    <ItemSection
      title="Acceptance criteria"
      note={
        ticket().criteria.length > 0 &&
        `${ticket().criteria.filter(({ done }) => done).length} of ${ticket().criteria.length} met`
      }
    >
      <LineList
        noun="criterion"
        placeholder="What must be true when this is done"
        lines={ticket().criteria}
        newLine={() => ({ text: '', done: false })}
        onChange={(lines) => edited.type({ criteria: lines })}
        before={(line, at) => (
          <input
            type="checkbox"
            aria-label={`Met: ${line().text}`}
            checked={line().done}
            onChange={(event) =>
              void edited.set({
                criteria: ticket().criteria.with(at, { ...line(), done: event.currentTarget.checked }),
              })
            }
          />
        )}
      />
    </ItemSection>
  )

  return (
    <ItemDetail
      plan={plan}
      edited={edited}
      onDelete={props.onDelete}
      onClose={props.onClose}
      actions={
        <>
          <Button
            icon={Play}
            title="Open a chat that holds this ticket (C)"
            aria-keyshortcuts="C"
            onClick={() => start()}
          >
            Start
          </Button>
          <IconButton label="Work on it in a new worktree" icon={GitBranchPlus} onClick={() => start(true)} />
        </>
      }
      fields={
        <>
          <div class="row wrap">
            <TicketFields
              heads={plan.heads()}
              ticket={ticket()}
              onChange={(fields) => void edited.set(fields)}
            />
          </div>
          <WaitingNote plan={plan} ticket={ticket()} />
          <TicketChats projectId={plan.projectId} ticketId={id} />
        </>
      }
    >
      {criteria()}
      <Links
        title="Nodes"
        action="Link node"
        ids={ticket().nodeIds}
        find={(nodeId) => plan.heads().get('node', nodeId)}
        candidates={() => plan.heads().nodesByName()}
        pathOf={(nodeId) => projects.pathTo('/context', plan.projectId, nodeId)}
        mark={(node) => (
          <Badge tone={node.active ? typeTones[node.type] : 'neutral'}>
            {node.active ? node.type : 'switched off'}
          </Badge>
        )}
        onChange={(nodeIds) => edited.set({ nodeIds })}
      />
      <Links
        title="Depends on"
        action="Link ticket"
        ids={ticket().dependsOn ?? []}
        find={(otherId) => plan.heads().get('ticket', otherId)}
        candidates={() => ticketsOf(plan.heads()).filter((other) => other.id !== id)}
        pathOf={(otherId) => projects.pathTo('/tickets', plan.projectId, otherId)}
        mark={(other) => <StatusIcon status={other.status} />}
        onChange={dependOn}
      />
    </ItemDetail>
  )
}
