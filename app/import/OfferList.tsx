import { createMemo, onMount } from 'solid-js'
import { VList, type VListHandle } from 'virtua/solid'
import { byCategory } from '#core/map/importers/categories'
import type { Step } from '#core/map/importers/import-plan'
import { StateBadge } from './StateBadge'
import { Tick, type Ticks } from './Tick'

interface OfferListProps {
  steps: Step[]
  shown: Step
  ticks: Ticks
  onShow: (step: Step) => void
}

type Row = Step | { title: string; steps: Step[] }

export function OfferList(props: OfferListProps) {
  let list: VListHandle | undefined
  let frame!: HTMLDivElement
  const rows = createMemo(() =>
    byCategory(props.steps, ({ item }) => item).flatMap(({ title, members }): Row[] => [
      { title, steps: members },
      ...members,
    ]),
  )
  onMount(() => {
    frame.focus()
    // With its heading, if it is the first of its category.
    list?.scrollToIndex(rows().indexOf(props.shown) - 1)
  })

  function press(event: KeyboardEvent): void {
    if (event.key === ' ' && event.target === frame)
      props.ticks.set([props.shown], !props.ticks.isTicked(props.shown))
    else if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      const at = rows().indexOf(props.shown)
      const ahead = event.key === 'ArrowDown' ? rows().slice(at + 1) : rows().slice(0, at).reverse()
      const next = ahead.find((row) => 'item' in row)
      if (next) props.onShow(next)
      // A row that scrolls out of sight is removed, and would take the focus with it.
      frame.focus()
      list?.scrollToIndex(rows().indexOf(props.shown), { align: 'nearest' })
    } else return
    event.preventDefault()
  }

  return (
    <div
      ref={frame}
      class="import-list"
      role="group"
      aria-label="Items on offer"
      tabindex="0"
      onKeyDown={press}
    >
      <VList ref={(handle) => (list = handle)} data={rows()}>
        {(row) =>
          'title' in row ? (
            <div class="import-category row">
              <Tick label={row.title} steps={row.steps} ticks={props.ticks} />
              <h3>{row.title}</h3>
              <span class="muted">{row.steps.length.toLocaleString('en')}</span>
            </div>
          ) : (
            <div class="import-row row" classList={{ open: row === props.shown }}>
              {/* Ticked with Space, from the list. */}
              <Tick label={row.item.name} steps={[row]} ticks={props.ticks} tabIndex={-1} />
              <button
                class="grow"
                tabIndex={-1}
                aria-current={row === props.shown}
                onClick={() => props.onShow(row)}
              >
                <span class="row">
                  <span class="grow truncate">{row.item.name}</span>
                  <StateBadge state={row.state} />
                </span>
                <span class="truncate muted small">
                  {[row.item.source, row.item.globs.join(', ')].filter(Boolean).join(' → ')}
                </span>
              </button>
            </div>
          )
        }
      </VList>
    </div>
  )
}
