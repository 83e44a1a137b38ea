import './drafts.css'
import { useNavigate } from '@solidjs/router'
import { For, Match, Show, Switch, type JSX } from 'solid-js'
import { createStore } from 'solid-js/store'
import { describeCheck, readsText } from '#core/rules/checks'
import { editsFor, idOfDraft, requestForMore, type CountedDraft } from '#core/rules/drafts/draft'
import { counted } from '#core/text/numbers'
import { visible } from '#core/text/visible'
import type { Query } from '../link/query'
import { acceptCommands } from '../map/accept-commands'
import { useServices } from '../services'
import { Badge } from '../ui/Badge'
import { Button } from '../ui/Button'
import { Dialog } from '../ui/Dialog'
import { EmptyState } from '../ui/EmptyState'
import { Terms } from '../ui/Terms'

/** With `drafts`, it shows those and does not read the project again. */
export default function DraftDialog(props: {
  projectId: string
  drafts?: Query<CountedDraft[]>
  onClose: () => void
}) {
  const { link, maps } = useServices()
  const navigate = useNavigate()
  const { projectId } = props
  const drafts = props.drafts ?? link.query('rules.draft', () => ({ projectId }))
  const [unticked, setUnticked] = createStore<Record<string, boolean>>({})
  const listed = () => drafts.value() ?? []
  const chosen = () => listed().filter((draft) => !unticked[idOfDraft(draft)])

  async function add(): Promise<void> {
    const added = chosen()
    const edits = added.flatMap(editsFor)
    await maps.save(projectId, 'Draft rules', edits, `Added ${counted(added.length, 'rule')}.`)
    acceptCommands(link, projectId, edits)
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
        <Match when={drafts.loading()}>
          <EmptyState title="Reading the project…">
            <progress aria-label="Reading the project" />
          </EmptyState>
        </Match>
        <Match when={drafts.problem()}>
          <EmptyState title="The project's files cannot be read">
            <p>{drafts.problem()}</p>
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
                  isTicked={!unticked[idOfDraft(draft)]}
                  onTick={(ticked) => setUnticked(idOfDraft(draft), !ticked)}
                />
              )}
            </For>
          </ul>
        </Match>
      </Switch>
      <Show when={!drafts.loading() && drafts.value()}>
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
  const place = <code>{visible(line ? `${source}:${line}` : source)}</code>
  const terms: [string, JSX.Element][] = [
    ['From', [place, ' ', <span class="muted">{visible(quote ?? '')}</span>]],
    ['Files', globs.length > 0 && <code>{visible(globs.join(' '))}</code>],
    ['Check', visible(checks.map(describeCheck).join('; '))],
  ]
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
      <Terms class="small" terms={terms} />
    </li>
  )
}
