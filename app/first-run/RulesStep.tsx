import { createSignal, lazy, Match, Show, Switch } from 'solid-js'
import { exportFolder } from '#core/map/sharing/folder-name'
import { checksOf } from '#core/rules/checks'
import { counted } from '#core/text/numbers'
import { createSharedMap } from '../import/shared-map'
import { createMapHeads } from '../map/map-heads'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { Step } from './Step'

const ImportDialog = lazy(() => import('../import/ImportDialog'))
const DraftDialog = lazy(() => import('../drafts/DraftDialog'))

type Part = 'import' | 'draft'

/** How far a project's rules are. A part that was opened is not pressed on the person again. */
export function createRulesProgress(projectId: () => string) {
  const { link } = useServices()
  const heads = createMapHeads(projectId)
  const [open, setOpen] = createSignal<Part>()
  const [seen, setSeen] = createSignal<Part[]>([])
  const nodes = () => heads()?.list('node') ?? []
  const checked = () => (heads() ? checksOf(heads()!).rules.length : 0)
  const wantsImport = () => !seen().includes('import') && nodes().length === 0
  const wantsDraft = () => !seen().includes('draft') && !wantsImport() && checked() === 0
  // Drafting reads the whole project, so it waits until it is the next step, and the dialog shows this same answer.
  const drafts = link.query(
    'rules.draft',
    () => (wantsDraft() || open() === 'draft') && { projectId: projectId() },
  )
  const hasDrafts = () => drafts.loading() || !!drafts.value()?.length
  return {
    rules: () => nodes().filter(({ type, active }) => type === 'rule' && active).length,
    checked,
    drafts,
    next: () => (wantsImport() ? 'import' : wantsDraft() && hasDrafts() ? 'draft' : undefined),
    open,
    show: setOpen,
    close: () => {
      setSeen([...seen(), open()!])
      setOpen()
    },
  }
}

interface RulesStepProps {
  projectId: string
  progress: ReturnType<typeof createRulesProgress>
  look: (part: Part) => 'primary' | 'plain'
}

export function RulesStep(props: RulesStepProps) {
  const { link } = useServices()
  const shared = createSharedMap(() => props.projectId)
  const { rules, checked, drafts, open, show, close } = props.progress
  return (
    <Step
      title="Bring in its rules"
      state={rules() > 0 ? 'done' : 'open'}
      actions={
        <>
          <Button
            variant={props.look('import')}
            disabled={!link.online()}
            onClick={() => (shared.isOffered() ? shared.take() : show('import'))}
          >
            {shared.isOffered() ? 'Take the shared map' : 'Import rules'}
          </Button>
          <Button variant={props.look('draft')} disabled={!link.online()} onClick={() => show('draft')}>
            Draft rules
          </Button>
          <Show when={open() === 'import'}>
            <ImportDialog projectId={props.projectId} onClose={close} />
          </Show>
          <Show when={open() === 'draft'}>
            <DraftDialog projectId={props.projectId} drafts={drafts} onClose={close} />
          </Show>
        </>
      }
    >
      <Switch>
        <Match when={rules() > 0}>
          The <a href="/context">spec map</a> has {counted(rules(), 'rule')}
          {checked() > 0 ? `, ${checked()} of them enforced by checks.` : '. None has a check yet.'}
        </Match>
        <Match when={shared.isOffered()}>
          Your team keeps its map in <code>{exportFolder}/</code>. Take its {shared.size()}, or{' '}
          <a href="/review">look through them</a> first.
        </Match>
        <Match when={true}>
          Import finds CLAUDE.md, AGENTS.md, Cursor rules and specs. Draft rules makes checks of them, and of
          the project's lint and test commands.
        </Match>
      </Switch>
    </Step>
  )
}
