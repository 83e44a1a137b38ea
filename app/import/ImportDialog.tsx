import './import.css'
import ArrowLeft from 'virtual:icons/arrow-left'
import { createMemo, createSignal, Match, Show, Switch } from 'solid-js'
import { isApprovedWithAll, type Step } from '#core/map/importers/import-plan'
import { exportFolder } from '#core/map/sharing/folder-name'
import { counted, figure } from '#core/text/numbers'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { Dialog } from '../ui/Dialog'
import { EmptyState } from '../ui/EmptyState'
import { focusSoon } from '../ui/keep-focus'
import { toast } from '../ui/toast'
import { UnreadableList } from '../ui/Unreadable'
import { createImporting } from './importing'
import { ItemPreview } from './ItemPreview'
import { OfferList } from './OfferList'
import { OfferSummary } from './OfferSummary'
import { createSharedMap } from './shared-map'
import type { Ticks } from './Tick'

export default function ImportDialog(props: { projectId: string; onClose: () => void }) {
  const { maps } = useServices()
  const importing = createImporting(props.projectId)
  const shared = createSharedMap(() => props.projectId)
  const [importsAnyway, setImportsAnyway] = createSignal(false)
  const [choices, setChoices] = createSignal<ReadonlyMap<string, boolean>>(new Map())
  const [shownKey, setShownKey] = createSignal<string>()
  const steps = () => importing.plan() ?? []
  const isTicked = (step: Step) =>
    step.state !== 'imported' && (choices().get(step.item.key) ?? isApprovedWithAll(step))
  const chosen = createMemo(() => steps().filter(isTicked))
  const asOffered = () => steps().every((step) => isTicked(step) === isApprovedWithAll(step))
  const shown = createMemo(() => steps().find(({ item }) => item.key === shownKey()))
  const show = ({ item }: Step) => setShownKey(item.key)
  const ticks: Ticks = {
    isTicked,
    set: (some, ticked) =>
      setChoices(new Map([...choices(), ...some.map(({ item }) => [item.key, ticked] as const)])),
  }
  let approveButton: HTMLButtonElement | undefined

  function showSummary(): void {
    setShownKey()
    approveButton?.focus()
  }

  function summary(): string {
    const count = (state: Step['state']) => steps().filter((step) => step.state === state).length
    return [
      `${figure(chosen().length)} of ${counted(steps().length, 'item')} selected`,
      count('imported') > 0 && `${figure(count('imported'))} in the map`,
      count('displaces') > 0 && `${count('displaces')} would replace your text`,
    ]
      .filter(Boolean)
      .join(' · ')
  }

  async function approveChosen(): Promise<void> {
    const count = chosen().length
    const kept = steps().filter((step) => step.state === 'displaces' && !isTicked(step)).length
    const { saved, finished } = await importing.approve(chosen())
    async function undo(): Promise<void> {
      for (const step of saved.toReversed()) await maps.undo(step)
    }
    const text = finished
      ? `Imported ${counted(count, 'item')}.`
      : 'Import cancelled. What was stored by then stays.'
    toast(kept > 0 ? `${text} Your own text was kept in ${counted(kept, 'other')}.` : text, {
      action: { label: 'Undo', run: undo },
    })
    props.onClose()
  }

  return (
    <Dialog title="Import" shape="wide" onClose={props.onClose}>
      <Switch>
        <Match when={importing.problem()}>
          <EmptyState title="The project's files cannot be read">
            <p>{importing.problem()}</p>
          </EmptyState>
        </Match>
        <Match when={shared.isOffered() && !importsAnyway()}>
          <EmptyState title="This project has a shared map">
            <p>
              <code>{exportFolder}/</code> holds {shared.size()} that your map lacks. Take those first: they
              have your team's edits, and leave out what the team removed.
            </p>
            <div class="row wrap">
              <Button onClick={() => setImportsAnyway(true)}>Import from the files anyway</Button>
              <Button ref={focusSoon} variant="primary" onClick={() => shared.take().then(props.onClose)}>
                Take the shared map
              </Button>
            </div>
          </EmptyState>
        </Match>
        <Match when={importing.progress()}>
          {(progress) => (
            <EmptyState title={`${progress().doing}…`}>
              <progress aria-label={progress().doing} max={progress().total || 1} value={progress().done} />
              <p>{progress().total > 0 && `${figure(progress().done)} of ${figure(progress().total)}`}</p>
              <Button onClick={() => (importing.plan() ? importing.cancel() : props.onClose())}>
                Cancel
              </Button>
            </EmptyState>
          )}
        </Match>
        <Match when={true}>
          <UnreadableList noun="file" all={importing.unreadable()} />
          <Show
            when={steps().length > 0}
            fallback={
              <EmptyState title="Nothing to import">
                <p>No rule files, specs, task lists, docs or manifests were found in this project.</p>
              </EmptyState>
            }
          >
            <Show when={shown()} fallback={<OfferSummary steps={steps()} ticks={ticks} onShow={show} />}>
              {(step) => (
                <div class="import-panes">
                  <OfferList steps={steps()} shown={step()} ticks={ticks} onShow={show} />
                  <ItemPreview
                    projectId={props.projectId}
                    step={step()}
                    heads={importing.heads()}
                    onApprove={() => importing.approve([step()])}
                  />
                </div>
              )}
            </Show>
            <footer class="row wrap">
              <Show when={shown()}>
                <Button variant="quiet" icon={ArrowLeft} onClick={showSummary}>
                  Summary
                </Button>
              </Show>
              <p class="grow muted" role="status">
                {summary()}
              </p>
              <Button
                ref={(button) => focusSoon((approveButton = button))}
                variant="primary"
                disabled={chosen().length === 0}
                onClick={approveChosen}
              >
                {asOffered() ? 'Approve all' : 'Approve selected'}
              </Button>
            </footer>
          </Show>
        </Match>
      </Switch>
    </Dialog>
  )
}
