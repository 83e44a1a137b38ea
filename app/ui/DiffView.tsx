import './CodeBlock.css'
import './DiffView.css'
import { createEffect, createMemo, createSelector, createSignal, For, on, Show, type JSX } from 'solid-js'
import { diffLinesOf, signs, type DiffLine } from '#core/chat/diffs/diff-lines'
import { visible } from '#core/text/visible'
import { Button } from './Button'
import type { Span } from './highlight'

interface DiffViewProps {
  diff: string
  /** For a diff that names no file. */
  language?: string
  /** Controls at the end of a line, and whatever stands under it. */
  beside?: (line: DiffLine) => JSX.Element
  below?: (line: DiffLine) => JSX.Element
  isFaded?: (line: DiffLine) => boolean
  /** Lines were chosen, by their numbers or with Enter. */
  onPick?: (lines: DiffLine[]) => void
  /** What a letter does on the line that has the focus. */
  keys?: Record<string, (line: DiffLine) => void>
}

const shownAtFirst = 400

/** Shows a unified diff. It is one tab stop; the arrow keys reach its lines, and Shift selects several. */
export function DiffView(props: DiffViewProps) {
  let container!: HTMLDivElement
  const [limit, setLimit] = createSignal(shownAtFirst)
  const [cursor, setCursor] = createSignal({ at: 0, anchor: 0 })
  const [marks, setMarks] = createSignal<Map<DiffLine, Span[]>>()
  const lines = createMemo(() => diffLinesOf(props.diff))
  const shown = createMemo(() => lines().slice(0, limit()))
  const range = () =>
    [Math.min(cursor().at, cursor().anchor), Math.max(cursor().at, cursor().anchor) + 1] as const
  const hasCursor = createSelector(() => cursor().at)
  const isSelected = createSelector(range, (at: number, [from, to]) => to - from > 1 && at >= from && at < to)

  createEffect(on(lines, () => setCursor({ at: 0, anchor: 0 })))
  createEffect(
    on(shown, (now) => {
      const language = /^(?:diff --git|\+\+\+) .*\.(\w+)/m.exec(props.diff)?.[1] ?? props.language ?? ''
      import('./diff-marks')
        .then(({ marksOf }) => marksOf(now, language))
        // It reads as well without colours.
        .then(
          (found) => now === shown() && setMarks(found),
          () => {},
        )
    }),
  )

  function moveTo(wanted: number, keepsAnchor: boolean): void {
    const at = Math.max(0, Math.min(wanted, lines().length - 1))
    if (at >= limit()) setLimit(Math.max(at + 1, limit() * 4))
    setCursor({ at, anchor: keepsAnchor ? cursor().anchor : at })
    container.querySelectorAll<HTMLElement>('.diff-line')[at]?.focus()
  }
  const pick = () => props.onPick?.(lines().slice(...range()))

  function onKeyDown(event: KeyboardEvent, line: DiffLine, at: number): void {
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey) return
    const hunkAt = (hunk: number) => lines().findIndex((each) => each.kind === 'hunk' && each.hunk === hunk)
    const key = event.key.toLowerCase()
    const places: Record<string, () => number> = {
      arrowdown: () => at + 1,
      j: () => at + 1,
      arrowup: () => at - 1,
      k: () => at - 1,
      home: () => 0,
      end: () => shown().length - 1,
      n: () => Math.max(at, hunkAt(line.hunk + 1)),
      p: () => hunkAt(line.kind === 'hunk' ? line.hunk - 1 : line.hunk),
    }
    const [place, act] = [
      places[key],
      key === 'enter' || key === 'c' ? props.onPick && pick : props.keys?.[event.key],
    ]
    if (!place && !act) return
    event.preventDefault()
    event.stopPropagation()
    if (place) moveTo(place(), event.shiftKey)
    else if (!event.repeat) act?.(line)
  }

  return (
    <div ref={container} class="diff" classList={{ pickable: !!props.onPick }} role="group" aria-label="Diff">
      <For each={shown()}>
        {(line, at) => (
          <>
            <div
              class={`diff-line ${line.kind}`}
              classList={{ selected: isSelected(at()), faded: props.isFaded?.(line) }}
              tabIndex={hasCursor(at()) ? 0 : -1}
              onKeyDown={(event) => onKeyDown(event, line, at())}
              onMouseDown={(event) => event.shiftKey && isOnNumber(event) && event.preventDefault()}
              onClick={(event) => {
                if (!isOnNumber(event)) return setCursor({ at: at(), anchor: at() })
                moveTo(at(), event.shiftKey)
                pick()
              }}
            >
              <span aria-hidden="true">{line.old}</span>
              <span aria-hidden="true">{line.new}</span>
              <code>
                <span class="diff-sign">{signs[line.kind]}</span>
                <For each={marks()?.get(line)} fallback={visible(line.text)}>
                  {(span) => <span class={span.classes}>{visible(span.text)}</span>}
                </For>
              </code>
              {props.beside?.(line)}
            </div>
            {props.below?.(line)}
          </>
        )}
      </For>
      <Show when={lines().length > limit()}>
        <Button variant="quiet" onClick={() => setLimit(limit() * 4)}>
          Show more ({(lines().length - limit()).toLocaleString()} lines left)
        </Button>
      </Show>
    </div>
  )
}

const isOnNumber = ({ target }: MouseEvent) =>
  target instanceof Element && target.matches('.diff-line > span')
