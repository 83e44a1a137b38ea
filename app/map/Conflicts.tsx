import './versions.css'
import { createMemo, For } from 'solid-js'
import { settle } from '#core/map/merge'
import type { MapRecord } from '#core/map/records'
import { Button } from '../ui/Button'

const shownLength = 20_000
const contextLines = 2

/** The two values as text, without the lines that both begin and end with. */
function differing(...values: [unknown, unknown]): string[] {
  const [a = [], b = []] = values.map((value) =>
    (typeof value === 'string' ? value : (JSON.stringify(value) ?? '')).split('\n'),
  )
  const most = Math.min(a.length, b.length)
  let head = 0
  let tail = 0
  while (head < most && a[head] === b[head]) head++
  while (tail < most - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++
  const [from, cut] = [Math.max(0, head - contextLines), Math.max(0, tail - contextLines)]
  return [a, b].map((lines) => {
    const text = lines.slice(from, lines.length - cut).join('\n')
    return (
      (from > 0 ? '…\n' : '') +
      text.slice(0, shownLength) +
      (cut > 0 || text.length > shownLength ? '\n…' : '')
    )
  })
}

/** Both versions of each field that was changed in two places at once. It suits any kind of record. */
export function Conflicts<Shown extends MapRecord>(props: {
  record: Shown
  onSettle: (settled: Shown) => void
}) {
  return (
    <For each={props.record.conflicts}>
      {(conflict) => {
        const field = conflict.field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
        const texts = createMemo(() =>
          differing((props.record as Record<string, unknown>)[conflict.field], conflict.value),
        )
        const version = (title: string, action: string, take: boolean) => (
          <div class="stack">
            <h4>{title}</h4>
            <pre tabIndex={0}>{texts()[Number(take)]}</pre>
            <Button onClick={() => props.onSettle(settle(props.record, conflict, take))}>{action}</Button>
          </div>
        )
        return (
          <section class="conflict" aria-label="Conflict">
            <h3>The {field} was changed in two places at once</h3>
            {version('Current version', 'Keep the current', false)}
            {version('Other version', 'Use the other', true)}
          </section>
        )
      }}
    </For>
  )
}
