import Check from 'virtual:icons/check'
import Redo2 from 'virtual:icons/redo-2'
import Undo2 from 'virtual:icons/undo-2'
import { Show } from 'solid-js'
import { revertOf, standingOf } from '#core/chat/diffs/verdicts'
import type { Changes, Verdict } from '#core/protocol/undo-calls'
import { Badge } from '../../ui/Badge'
import { Button } from '../../ui/Button'
import type { ChatWithRunner } from '../command-runner'

export interface Judged {
  chat: ChatWithRunner
  changes: Changes
  parts: Verdict[]
}

const isAllKept = (parts: Verdict[]) => parts.includes('kept') && !parts.includes(null)

export function toggleKept({ chat, changes, parts }: Judged): Promise<void> {
  return chat.run('keep', JSON.stringify({ ...changes, isKept: !isAllKept(parts) }))
}

export function runOn({ chat, changes }: Judged, command: 'revert' | 'unrevert'): Promise<void> {
  return chat.run(command, JSON.stringify(changes))
}

/** Keep, revert and undo, for a turn, a file or a hunk. */
export function VerdictButtons(props: Judged) {
  const { file, hunk } = props.changes
  const name = hunk === undefined ? (file ?? 'this turn') : `hunk ${hunk + 1}`
  const canRevert = () => props.parts.includes(null) || !props.parts.some(revertOf)
  const isAtRest = () => props.chat.isLive() && !props.chat.isResponding()
  // One button for both, so that it keeps the focus.
  const Reverter = (own: { undoes: boolean }) => {
    const label = () => (own.undoes ? `Undo the revert of ${name}` : `Revert ${name}`)
    return (
      <Button
        variant="quiet"
        icon={own.undoes ? Redo2 : Undo2}
        aria-label={label()}
        title={label()}
        disabled={!isAtRest() || (!own.undoes && !file && isAllKept(props.parts))}
        onClick={() => runOn(props, own.undoes ? 'unrevert' : 'revert')}
      >
        <span>{own.undoes ? 'Undo' : 'Revert'}</span>
      </Button>
    )
  }
  return (
    <div class="verdict-buttons row">
      <Show when={standingOf(props.parts)}>
        {(standing) => <Badge tone={standing().endsWith('kept') ? 'success' : 'warning'}>{standing()}</Badge>}
      </Show>
      <Show when={!props.parts.every(revertOf)}>
        <Button
          variant="quiet"
          icon={Check}
          aria-label={`Keep ${name}`}
          title={`Keep ${name}`}
          aria-pressed={isAllKept(props.parts)}
          disabled={!props.chat.isLive()}
          onClick={() => toggleKept(props)}
        >
          <span>Keep</span>
        </Button>
      </Show>
      <Reverter undoes={!canRevert()} />
      <Show when={canRevert() && props.parts.some(revertOf)}>
        <Reverter undoes />
      </Show>
    </div>
  )
}
