import { useNavigate } from '@solidjs/router'
import { createSignal, Match, Show, Switch } from 'solid-js'
import type { HistoryOffer, HistoryProgress, PastChat, Unreadable } from '#core/protocol/history-calls'
import { figure } from '#core/text/numbers'
import { useServices } from '../../services'
import { Button } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { EmptyState } from '../../ui/EmptyState'
import { fromNow } from '../../ui/time'
import { toast, toastError } from '../../ui/toast'
import { UnreadableList } from '../../ui/Unreadable'
import { PickSeveral } from './PickSeveral'

export default function HistoryDialog(props: { projectId: string; onClose: () => void }) {
  const { link } = useServices()
  const navigate = useNavigate()
  const { projectId } = props
  const offer = link.query('history.list', () => ({ projectId }))
  const [failed, setFailed] = createSignal<Unreadable[]>([])
  const [progress, setProgress] = createSignal<HistoryProgress>()
  link.on('historyProgress', (next) => progress() && setProgress(next))

  async function bringIn(keys: string[]): Promise<void> {
    setProgress({ done: 0, total: keys.length })
    const { chatIds, unreadable, message } = await link
      .call('history.import', { projectId, keys })
      .finally(() => setProgress())
    toast(message)
    if (setFailed(unreadable).length > 0) return offer.refetch()
    props.onClose()
    if (keys.length === 1 && chatIds[0]) navigate(`/chats/${chatIds[0]}`)
  }
  const cancel = () => link.call('history.cancel', { projectId })

  return (
    <Dialog
      title="Import past conversations"
      onClose={() => (progress() ? void cancel().catch(props.onClose) : props.onClose())}
    >
      <div class="history stack">
        <Switch fallback={<EmptyState title="Looking for conversations…" />}>
          <Match when={offer.problem()}>
            <EmptyState title="Past conversations cannot be listed">
              <p>{offer.problem()}</p>
            </EmptyState>
          </Match>
          <Match when={progress()}>
            {(now) => (
              <EmptyState title="Importing…">
                <progress aria-label="Importing" max={now().total} value={now().done} />
                <p>
                  {figure(now().done)} of {figure(now().total)}
                </p>
                <Button onClick={cancel}>Cancel</Button>
              </EmptyState>
            )}
          </Match>
          <Match when={!offer.loading() && offer.value()}>
            {(found) => (
              <>
                <UnreadableList
                  noun="item"
                  all={[...failed(), ...found().unreadable].map(({ what, problem }) => ({
                    source: what,
                    reason: problem,
                  }))}
                />
                <Show when={found().conversations.length > 0} fallback={<NothingNew offer={found()} />}>
                  <PickSeveral
                    options={found().conversations.map(optionFor)}
                    startsTicked
                    verb="Import"
                    onSubmit={(keys) => bringIn(keys).catch(toastError)}
                  >
                    <p class="muted small">
                      Each becomes a chat that you can search and continue. The terminal's own session is left
                      as it is.
                      {found().importedBefore > 0 && ` Imported before: ${figure(found().importedBefore)}.`}
                    </p>
                  </PickSeveral>
                </Show>
              </>
            )}
          </Match>
        </Switch>
      </div>
    </Dialog>
  )
}

function NothingNew(props: { offer: HistoryOffer }) {
  return (
    <EmptyState title="Nothing to import">
      <p>
        {props.offer.importedBefore > 0
          ? 'Every past conversation is a chat already.'
          : 'No agent has had a conversation in this project outside Vibeward.'}
      </p>
    </EmptyState>
  )
}

function optionFor({ key, title, agent, updatedAt }: PastChat) {
  return { argument: key, label: title, note: `${agent} · ${fromNow(updatedAt)}` }
}
