import './HistoryDialog.css'
import { useNavigate } from '@solidjs/router'
import { createMemo, createSignal, For, Match, onMount, Show, Switch } from 'solid-js'
import { VList } from 'virtua/solid'
import type { HistoryOffer, HistoryProgress, Unreadable } from '#core/protocol/history-calls'
import { messageOf } from '#core/text/message-of'
import { figure } from '#core/text/numbers'
import { useServices } from '../../services'
import { Banner } from '../../ui/Banner'
import { Button } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { EmptyState } from '../../ui/EmptyState'
import { dateAndTime, fromNow } from '../../ui/time'
import { toast } from '../../ui/toast'

const rowHeight = 32

export default function HistoryDialog(props: { projectId: string; onClose: () => void }) {
  const { link } = useServices()
  const navigate = useNavigate()
  const { projectId } = props
  const [offer, setOffer] = createSignal<HistoryOffer>()
  const [problem, setProblem] = createSignal<string>()
  const [progress, setProgress] = createSignal<HistoryProgress>()
  link.on('historyProgress', (next) => progress() && setProgress(next))

  async function list(failed: Unreadable[] = []): Promise<void> {
    setOffer()
    try {
      const found = await link.call('history.list', { projectId })
      setOffer({ ...found, unreadable: [...failed, ...found.unreadable] })
    } catch (error) {
      setProblem(messageOf(error))
    }
  }
  onMount(() => void list())

  async function bringIn(keys: string[]): Promise<void> {
    setProgress({ done: 0, total: keys.length })
    const { chatIds, unreadable, message } = await link
      .call('history.import', { projectId, keys })
      .finally(() => setProgress())
    toast(message)
    if (unreadable.length > 0) return list(unreadable)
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
          <Match when={problem()}>
            <EmptyState title="Past conversations cannot be listed">
              <p>{problem()}</p>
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
          <Match when={offer()}>
            {(found) => (
              <>
                <UnreadableList unreadable={found().unreadable} />
                <Show when={found().conversations.length > 0} fallback={<NothingNew offer={found()} />}>
                  <Chooser offer={found()} onImport={bringIn} />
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

function UnreadableList(props: { unreadable: Unreadable[] }) {
  return (
    <Show when={props.unreadable.length > 0}>
      <Banner tone="warning" inset>
        <details open={props.unreadable.length <= 3}>
          <summary>{figure(props.unreadable.length)} could not be read</summary>
          <ul tabindex="0">
            <For each={props.unreadable}>
              {({ what, problem }) => (
                <li>
                  {problem} <code class="muted small">{what}</code>
                </li>
              )}
            </For>
          </ul>
        </details>
      </Banner>
    </Show>
  )
}

function Chooser(props: { offer: HistoryOffer; onImport: (keys: string[]) => Promise<void> }) {
  let filter!: HTMLInputElement
  const [typed, setTyped] = createSignal('')
  const [leftOut, setLeftOut] = createSignal<ReadonlySet<string>>(new Set())
  const matching = createMemo(() =>
    props.offer.conversations.filter(({ title, agent }) =>
      `${title} ${agent}`.toLowerCase().includes(typed().toLowerCase()),
    ),
  )
  const chosen = createMemo(() => matching().flatMap(({ key }) => (leftOut().has(key) ? [] : key)))
  const isAll = () => chosen().length === matching().length
  function tick(keys: string[], isTicked: boolean): void {
    const next = new Set(leftOut())
    for (const key of keys) next[isTicked ? 'delete' : 'add'](key)
    setLeftOut(next)
  }
  onMount(() => filter.focus())

  return (
    <>
      <input
        ref={filter}
        aria-label="Filter"
        placeholder="Filter…"
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <VList
        data={matching()}
        itemSize={rowHeight}
        style={{ height: `${Math.min(props.offer.conversations.length, 10) * rowHeight}px` }}
      >
        {({ key, title, agent, updatedAt }) => (
          <label class="pick-row row" title={title} style={{ height: `${rowHeight}px` }}>
            <input
              type="checkbox"
              checked={!leftOut().has(key)}
              onChange={(event) => tick([key], event.currentTarget.checked)}
            />
            <span class="grow truncate">{title}</span>
            <span class="muted small" title={dateAndTime(updatedAt)}>
              {agent} · {fromNow(updatedAt)}
            </span>
          </label>
        )}
      </VList>
      <p class="muted small">
        Each becomes a chat that you can search and continue. The terminal's own session is left as it is.
        <Show when={props.offer.importedBefore}>{(count) => <> Imported before: {figure(count())}.</>}</Show>
      </p>
      <div class="row">
        <Button
          variant="quiet"
          onClick={() =>
            tick(
              matching().map(({ key }) => key),
              !isAll(),
            )
          }
        >
          {isAll() ? 'Select none' : 'Select all'}
        </Button>
        <span class="grow" />
        <Button variant="primary" disabled={chosen().length === 0} onClick={() => props.onImport(chosen())}>
          Import {chosen().length > 0 && figure(chosen().length)}
        </Button>
      </div>
    </>
  )
}
