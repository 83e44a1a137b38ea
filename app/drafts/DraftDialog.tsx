import './drafts.css'
import { useNavigate } from '@solidjs/router'
import { createResource, createSignal, For, Match, Show, Switch } from 'solid-js'
import { describeCheck, readsText } from '#core/rules/checks'
import { editsFor, requestForMore, type CountedDraft } from '#core/rules/drafts/draft'
import { messageOf } from '#core/text/message-of'
import { counted } from '#core/text/numbers'
import { visible } from '#core/text/visible'
import { acceptCommands } from '../map/accept-commands'
import { useServices } from '../services'
import { Badge } from '../ui/Badge'
import { Button } from '../ui/Button'
import { Dialog } from '../ui/Dialog'
import { EmptyState } from '../ui/EmptyState'
import { toast } from '../ui/toast'

export default function DraftDialog(props: { projectId: string; onClose: () => void }) {
  const { link, maps } = useServices()
  const navigate = useNavigate()
  const { projectId } = props
  const [drafts] = createResource(() => link.call('rules.draft', { projectId }))
  const [unticked, setUnticked] = createSignal<CountedDraft[]>([])
  const listed = () => (drafts.state === 'ready' ? drafts() : [])
  const chosen = () => listed().filter((draft) => !unticked().includes(draft))

  async function add(): Promise<void> {
    const added = chosen()
    const edits = added.flatMap(editsFor)
    const step = await maps.save(projectId, 'Draft rules', edits)
    acceptCommands(link, projectId, edits)
    toast(`Added ${counted(added.length, 'rule')}.`, {
      action: { label: 'Undo', run: () => maps.undo(step) },
    })
    props.onClose()
  }

  async function askForMore(): Promise<void> {
    const { id } = await link.call('chats.create', { projectId })
    const text = requestForMore(listed())
    await link.call('chat.send', { id, messageId: crypto.randomUUID(), base: '', text })
    navigate(`/chats/${id}`)
  }

  return (
    <Dialog title="Draft rules" shape="wide" onClose={props.onClose}>
      <Switch>
        <Match when={drafts.loading}>
          <EmptyState title="Reading the project…">
            <progress aria-label="Reading the project" />
          </EmptyState>
        </Match>
        <Match when={drafts.state === 'errored'}>
          <EmptyState title="The project's files cannot be read">
            <p>{messageOf(drafts.error)}</p>
          </EmptyState>
        </Match>
        <Match when={listed().length === 0}>
          <EmptyState title="Nothing new to draft">
            <p>Your agent can read the code and propose rules. They wait for you in Review.</p>
          </EmptyState>
        </Match>
        <Match when={true}>
          <p class="muted">
            Each has a check, so an agent cannot break it unnoticed. Code that breaks one today may stay.
          </p>
          <ul class="drafts" aria-label="Drafts">
            <For each={listed()}>
              {(draft) => (
                <DraftRow
                  draft={draft}
                  isTicked={!unticked().includes(draft)}
                  onTick={(ticked) =>
                    setUnticked((all) => (ticked ? all.filter((each) => each !== draft) : [...all, draft]))
                  }
                />
              )}
            </For>
          </ul>
        </Match>
      </Switch>
      <Show when={drafts.state === 'ready'}>
        <footer class="row wrap">
          <Button onClick={askForMore}>Ask the agent for more</Button>
          <span class="grow" />
          <Show when={listed().length > 0}>
            <Button
              ref={(button) => queueMicrotask(() => button.focus({ preventScroll: true }))}
              variant="primary"
              disabled={chosen().length === 0}
              onClick={add}
            >
              Add {counted(chosen().length, 'rule')}
            </Button>
          </Show>
        </footer>
      </Show>
    </Dialog>
  )
}

function DraftRow(props: { draft: CountedDraft; isTicked: boolean; onTick: (ticked: boolean) => void }) {
  const { name, source, line, quote, globs, checks, violations } = props.draft
  return (
    <li aria-label={name}>
      <label class="row">
        <input
          type="checkbox"
          checked={props.isTicked}
          onChange={(event) => props.onTick(event.currentTarget.checked)}
        />
        <strong class="grow">{visible(name)}</strong>
        <Show when={checks.some(readsText)}>
          <Badge tone={violations > 0 ? 'warning' : 'success'}>
            {violations > 0 ? `Broken in ${counted(violations, 'place')}` : 'Kept today'}
          </Badge>
        </Show>
        <Show when={checks.some(({ kind }) => kind === 'passes')}>
          <Badge tone="info">Runs a command</Badge>
        </Show>
      </label>
      <dl class="small">
        <dt>From</dt>
        <dd>
          <code>{visible(line ? `${source}:${line}` : source)}</code>{' '}
          <span class="muted">{visible(quote ?? '')}</span>
        </dd>
        <Show when={globs.length > 0}>
          <dt>Files</dt>
          <dd class="mono">{visible(globs.join('  '))}</dd>
        </Show>
        <dt>Check</dt>
        <dd>{visible(checks.map(describeCheck).join('; '))}</dd>
      </dl>
    </li>
  )
}
