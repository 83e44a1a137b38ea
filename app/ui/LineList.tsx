import './LineList.css'
import GripVertical from 'virtual:icons/grip-vertical'
import Plus from 'virtual:icons/plus'
import X from 'virtual:icons/x'
import { Index, type JSX } from 'solid-js'
import { capitalized } from '#core/text/capitalized'
import { Button, IconButton } from './Button'
import { createDrag } from './drag'
import { isComposing } from './shortcuts'

interface LineListProps<Line> {
  /** What one line is, in lower case. */
  noun: string
  lines: Line[]
  newLine: () => Line
  onChange: (lines: Line[]) => void
  placeholder: string
  before?: (line: () => Line, at: number) => JSX.Element
}

/** Short texts in an order. Enter adds one, Backspace takes an empty one away, and Alt+arrows move one. */
export function LineList<Line extends { text: string }>(props: LineListProps<Line>) {
  let list!: HTMLDivElement

  function change(lines: Line[], focusAt: number): void {
    // If the focused row were removed, the form would see the focus leave and save at once.
    if (lines.length < props.lines.length) list.focus()
    props.onChange(lines)
    const box = list.querySelectorAll('textarea')[Math.max(0, Math.min(focusAt, lines.length - 1))]
    box?.focus()
    box?.setSelectionRange(box.value.length, box.value.length)
  }
  const add = (at: number) => change(props.lines.toSpliced(at, 0, props.newLine()), at)
  const remove = (at: number) => change(props.lines.toSpliced(at, 1), at - 1)

  function move(from: number, to: number): void {
    const line = props.lines[from]
    if (line && props.lines[to]) change(props.lines.toSpliced(from, 1).toSpliced(to, 0, line), to)
  }

  const drag = createDrag((id, { place }) => {
    const gap = Number(place?.id) + Number(place?.side === 'after')
    move(Number(id), gap > Number(id) ? gap - 1 : gap)
  })

  function onKeyDown(event: KeyboardEvent, at: number): void {
    const isEmpty = props.lines[at]?.text === ''
    if (isComposing(event)) return
    if (event.key === 'Enter' && !event.shiftKey) {
      if (!isEmpty) add(at + 1)
    } else if (event.key === 'Backspace' && isEmpty && !event.repeat) remove(at)
    else if (event.altKey && event.key === 'ArrowUp') move(at, at - 1)
    else if (event.altKey && event.key === 'ArrowDown') move(at, at + 1)
    else return
    event.preventDefault()
  }

  return (
    <div ref={list} class="line-list" tabIndex={-1} data-one-field>
      <ol>
        <Index each={props.lines}>
          {(line, at) => (
            <li data-drop={drag.sideOf(String(at))} {...drag.itemTarget(() => String(at))}>
              <span
                class="line-grip"
                title="Drag, or press Alt+↑ and Alt+↓"
                {...drag.source(() => String(at))}
              >
                <GripVertical aria-hidden="true" />
              </span>
              {props.before?.(line, at)}
              <textarea
                class="seamless grow"
                rows={1}
                aria-label={`${capitalized(props.noun)} ${at + 1}`}
                placeholder={props.placeholder}
                value={line().text}
                onInput={(event) =>
                  props.onChange(props.lines.with(at, { ...line(), text: event.currentTarget.value }))
                }
                onKeyDown={(event) => onKeyDown(event, at)}
              />
              <IconButton label={`Remove ${props.noun} ${at + 1}`} icon={X} onClick={() => remove(at)} />
            </li>
          )}
        </Index>
      </ol>
      <Button data-repeats variant="quiet" icon={Plus} onClick={() => add(props.lines.length)}>
        Add {props.noun}
      </Button>
    </div>
  )
}
