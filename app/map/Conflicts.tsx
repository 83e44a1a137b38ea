import './versions.css'
import { createMemo, For, Show } from 'solid-js'
import { canKeepBoth, passagesOf, settle, type Choice, type Passage } from '#core/map/conflicts'
import type { MapHeads } from '#core/map/map-heads'
import type { MapRecord } from '#core/map/records'
import { Button } from '../ui/Button'
import { fieldName, valueText } from './field-words'

const shownLength = 20_000
const contextLines = 2

/** Both versions of each field that was changed in two places at once. It suits any kind of record. */
export function Conflicts<Shown extends MapRecord>(props: {
  record: Shown
  /** To name the records that it refers to. */
  heads?: MapHeads
  onSettle: (settled: Shown) => void
}) {
  return (
    <For each={props.record.conflicts}>
      {(conflict) => {
        const passages = createMemo(() => passagesOf(props.record, conflict))
        const choose = (choice: Choice) => () => props.onSettle(settle(props.record, conflict, choice))
        const textOf = (items: unknown[]) =>
          items.map((item) => `${valueText(conflict.field, item, props.heads)}\n`).join('')
        const version = (title: string, action: string, side: 'current' | 'other') => (
          <div class="stack">
            <h4>{title}</h4>
            <pre tabIndex={0}>
              <For each={passages()}>
                {(passage, at) =>
                  passage.other ? (
                    <mark>{shortened(textOf(passage[side] ?? []))}</mark>
                  ) : (
                    shortened(textOf(besideDisputes(passage, at() > 0, at() < passages().length - 1)))
                  )
                }
              </For>
            </pre>
            <Button onClick={choose(side)}>{action}</Button>
          </div>
        )
        return (
          <section class="conflict" aria-label="Conflict">
            <h3>Changed in two places at once: the {fieldName(conflict.field)}</h3>
            {version('Current version', 'Keep the current', 'current')}
            {version('Other version', 'Use the other', 'other')}
            <Show when={canKeepBoth(conflict)}>
              <Button class="conflict-both" onClick={choose('both')}>
                Keep both
              </Button>
            </Show>
          </section>
        )
      }}
    </For>
  )
}

/** Of an undisputed passage, only the few lines that touch a dispute. */
function besideDisputes({ current }: Passage, followsOne: boolean, precedesOne: boolean): unknown[] {
  const [head, tail] = [followsOne ? contextLines : 0, precedesOne ? contextLines : 0]
  if (current.length <= head + tail) return current
  return [...current.slice(0, head), '…', ...current.slice(current.length - tail)]
}

const shortened = (text: string) => (text.length > shownLength ? `${text.slice(0, shownLength)}…\n` : text)
