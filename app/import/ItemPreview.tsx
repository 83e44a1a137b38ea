import { Show, type JSX } from 'solid-js'
import type { Step } from '#core/map/importers/import-plan'
import { isNode, type OfferedItem } from '#core/map/importers/offer'
import type { MapHeads } from '#core/map/map-heads'
import { diffOfEdits } from '#core/rules/diff-of-edits'
import { useServices } from '../services'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'
import { DiffView } from '../ui/DiffView'
import { Markdown } from '../ui/Markdown'
import { Terms } from '../ui/Terms'

const previewLength = 20_000

function becomes(item: OfferedItem): string {
  if (item.kind === 'tech') return 'Part of the tech stack'
  if (!isNode(item)) return `A ${item.kind}, ${item.status.replace('_', ' ').replace('todo', 'to do')}`
  if (item.field) return `The project's ${item.field}`
  if (item.history) return `A ${item.kind} that is history: only found by searching`
  return `A ${item.kind}, in ${item.scope} scope${item.scopeName && ` (${item.scopeName})`}${item.active ? '' : ', switched off'}`
}

const listed = (paths: string[]) => paths.length > 0 && paths.map((path) => <code>{path}</code>)

const termsOf = (item: OfferedItem): [string, JSX.Element][] => [
  ['Becomes', becomes(item)],
  ['From', listed([item.source, ...item.copies])],
  ['Governs', listed(item.globs)],
  ['Mentions', isNode(item) && listed(item.mentions)],
]

function previewOf(item: OfferedItem): string {
  const criteria =
    item.kind === 'ticket' ? item.criteria.map(({ text, done }) => `- [${done ? 'x' : ' '}] ${text}\n`) : []
  const text = item.content.length > previewLength ? `${item.content.slice(0, previewLength)}…` : item.content
  return criteria.length > 0 ? `**Acceptance criteria**\n\n${criteria.join('')}\n---\n\n${text}` : text
}

export function ItemPreview(props: {
  projectId: string
  step: Step
  heads: MapHeads | undefined
  onApprove: () => unknown
}) {
  const { link, projects } = useServices()
  const item = () => props.step.item
  const isUpdate = () => props.step.state === 'changed' || props.step.state === 'displaces'
  const otherName = () => {
    const offered = item()
    return (
      isNode(offered) && offered.projectName !== projects.byId(props.projectId)?.name && offered.projectName
    )
  }

  return (
    <article class="import-preview stack" aria-label="Preview" tabindex="0">
      <header class="row">
        <h3 class="grow">{item().name}</h3>
        <Button disabled={props.step.state === 'imported'} onClick={props.onApprove}>
          {props.step.state === 'displaces' ? 'Replace mine' : 'Approve'}
        </Button>
      </header>
      <Terms terms={termsOf(item())} />
      <Show when={item().note}>
        <p class="muted">{item().note}</p>
      </Show>
      <Show when={otherName()}>
        {(name) => (
          <p class="row wrap muted">
            The README calls this project "{name()}".
            <Button onClick={() => link.call('projects.rename', { id: props.projectId, name: name() })}>
              Use that name
            </Button>
          </p>
        )}
      </Show>
      <Show when={props.step.state === 'displaces'}>
        <Banner tone="warning" inset>
          <p>
            This would replace text of your own, so Approve all leaves it. History keeps what is replaced.
          </p>
        </Banner>
      </Show>
      <Show when={isUpdate() && props.heads} fallback={<Markdown text={previewOf(item())} />}>
        {(heads) => <DiffView diff={diffOfEdits(props.step.edits, heads())} />}
      </Show>
    </article>
  )
}
