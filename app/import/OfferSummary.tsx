import { createMemo, For, Index, Show } from 'solid-js'
import { tokensIn } from '#core/map/heads'
import { byCategory, tallyOf } from '#core/map/importers/categories'
import type { Step } from '#core/map/importers/import-plan'
import { isNode, type OfferedItem } from '#core/map/importers/offer'
import { counted, figure } from '#core/text/numbers'
import { Button } from '../ui/Button'
import { StateBadge } from './StateBadge'
import { Tick, type Ticks } from './Tick'

const rulesNamed = 8

interface OfferSummaryProps {
  steps: Step[]
  ticks: Ticks
  onShow: (step: Step) => void
}

/** The whole offer on one screen: the rules by name, and how much there is of everything else. */
export function OfferSummary(props: OfferSummaryProps) {
  const groups = createMemo(() => byCategory(props.steps, ({ item }) => item))

  function ticked(steps: Step[]): string {
    const count = steps.filter(props.ticks.isTicked).length
    const inMap = steps.filter(({ state }) => state === 'imported').length
    if (inMap === steps.length) return 'in the map'
    const words = count === 0 ? 'not ticked' : count < steps.length && `${figure(count)} ticked`
    return [words, inMap > 0 && `${figure(inMap)} in the map`].filter(Boolean).join(', ')
  }

  function cost(steps: Step[]): string {
    const rules = steps.filter(
      (step) => step.item.kind === 'rule' && isEverywhere(step.item) && props.ticks.isTicked(step),
    )
    const tokens = rules.reduce((sum, { item }) => sum + tokensIn(item.content), 0)
    return tokens > 0 ? `${counted(tokens, 'token')} for every file` : ''
  }

  return (
    <div class="import-summary">
      <Index each={groups()}>
        {(group) => (
          <section aria-label={group().title}>
            <Tick label={group().title} steps={group().members} ticks={props.ticks} />
            <div>
              <h3>{group().title}</h3>
              <span>
                {[
                  tallyOf(group().members.map(({ item }) => item)),
                  ticked(group().members),
                  cost(group().members),
                ]
                  .filter(Boolean)
                  .join(' · ')}
              </span>
              <p class="muted small">{group().meaning}</p>
            </div>
            <Button
              variant="quiet"
              aria-label={`Look through ${group().title}`}
              onClick={() => props.onShow(group().members[0]!)}
            >
              Look through
            </Button>
            <Show when={group().title === 'Rules'}>
              <Rules {...props} steps={group().members} />
            </Show>
          </section>
        )}
      </Index>
    </div>
  )
}

/** The costliest come first: those for every file, and of them the longest. */
function Rules(props: OfferSummaryProps) {
  const rank = ({ item }: Step) => (!item.selected ? 2 : isEverywhere(item) ? 0 : 1)
  const sorted = createMemo(() =>
    props.steps.toSorted((a, b) => rank(a) - rank(b) || b.item.content.length - a.item.content.length),
  )
  return (
    <ul>
      <For each={sorted().slice(0, rulesNamed)}>
        {(step) => (
          <li class="row">
            <Tick label={step.item.name} steps={[step]} ticks={props.ticks} />
            <button class="truncate" onClick={() => props.onShow(step)}>
              {step.item.name}
            </button>
            <span class="grow truncate muted small">
              {(!step.item.selected && step.item.note) || reachOf(step.item)}
            </span>
            <StateBadge state={step.state} />
            <span class="muted small">{counted(tokensIn(step.item.content), 'token')}</span>
          </li>
        )}
      </For>
      <Show when={sorted()[rulesNamed]}>
        {(next) => (
          <li>
            <button class="muted" onClick={() => props.onShow(next())}>
              and {figure(sorted().length - rulesNamed)} more
            </button>
          </li>
        )}
      </Show>
    </ul>
  )
}

const isEverywhere = (item: OfferedItem) =>
  isNode(item) && item.active && item.scope === 'project' && item.globs.length === 0

function reachOf(item: OfferedItem): string {
  if (isNode(item) && !item.active) return 'switched off'
  return isEverywhere(item) ? 'every file' : item.globs.join(', ') || 'on request'
}
