import './Transcript.css'
import { useSearchParams } from '@solidjs/router'
import ArrowDown from 'virtual:icons/arrow-down'
import MessagesSquare from 'virtual:icons/messages-square'
import {
  batch,
  createComputed,
  createEffect,
  createMemo,
  createSignal,
  For,
  on,
  onCleanup,
  onMount,
  Show,
  untrack,
} from 'solid-js'
import { IconButton } from '../../ui/Button'
import { EmptyState } from '../../ui/EmptyState'
import { MakeNode } from './MakeNode'
import type { ChatWithRunner } from '../command-runner'
import type { Row } from '../rows'
import { Activity } from './Activity'
import { foundRow, markWords } from './found-row'
import { Contained } from '../../ui/Contained'
import { TranscriptRow } from './TranscriptRow'

// A long chat is drawn from its end, a few rows a frame, and only as far up as the person scrolls.
const rowsPerFrame = 6
const charactersPerFrame = 3000
const drawnAbovePx = 4000
const mostRowsWhileFollowing = 300

/** Each time `sends` grows, it goes back to following the end. */
export function Transcript(props: { chat: ChatWithRunner; sends: number }) {
  let scroller!: HTMLDivElement
  let page!: HTMLDivElement
  const [from, setFrom] = createSignal<number>()
  // Set while the rows drawn are those around a linked one, and stop short of the end.
  const [until, setUntil] = createSignal<number>()
  const [following, setFollowing] = createSignal(true)
  const [isEndHidden, setEndHidden] = createSignal(false)
  // The chat's rows, once `from` has been moved to suit them.
  const [rows, setRows] = createSignal<Row[]>([])
  const shown = createMemo(() => rows().slice(from() ?? Infinity, until()))
  let last = { top: 0, bottom: 0 }
  let frame = 0

  /** The first of the rows before `end` that can be drawn in one frame. */
  function frameBefore(end: number): number {
    let start = end
    for (let characters = 0; start > 0 && end - start < rowsPerFrame && characters < charactersPerFrame;) {
      const content = props.chat.rows()[--start]?.content()
      if (content && 'text' in content) characters += content.text.length
    }
    return start
  }

  // Runs before the rows are drawn, so that a burst of new rows is never drawn all at once.
  createComputed(
    on(props.chat.rows, (next, before) => {
      const { length } = next
      const earlier = before?.[0] ? Math.max(0, next.indexOf(before[0])) : 0
      const moved = (at: number | undefined) => (at === undefined ? at : at + earlier)
      const first = setFrom(moved)
      setUntil(moved)
      const isFlood = following() && length - earlier - (before?.length ?? 0) > 2 * rowsPerFrame
      if (length > 0 && (first === undefined || first >= length || isFlood)) {
        setFrom(frameBefore(length))
        setUntil()
      } else if (first !== undefined && following() && length - first > mostRowsWhileFollowing)
        setFrom(length - mostRowsWhileFollowing / 2)
      setRows(next)
    }),
  )

  // Draws enough rows to fill the view before the first paint. Otherwise they would jump down as earlier rows are
  // added.
  function fillView(): void {
    while (from() && page.offsetHeight < scroller.clientHeight) setFrom(frameBefore(from() ?? 0))
  }
  createEffect(
    on(
      createMemo(() => from() !== undefined),
      () => queueMicrotask(fillView),
    ),
  )

  const drawUntil = (end: number) => setUntil(end < rows().length ? end : undefined)

  // A link to a turn, as from a node that was made of it, or to a match of Search.
  const [query] = useSearchParams<{ turn: string; find: string; near: string }>()
  createEffect(() => {
    if (!props.chat.hasEarlierRows()) return
    if (query.turn || query.find) props.chat.readEarlierRows(Infinity)
    else if ((from() ?? 0) < rowsPerFrame) props.chat.readEarlierRows()
  })
  const linkedRow = createMemo((found: number) => {
    const { turn, find, near = '' } = query
    if (props.chat.hasEarlierRows()) return -1
    if (turn) return props.chat.rows().findIndex((row) => untrack(row.content).turn === turn)
    // Once: a reply that comes later must not draw the view away.
    return !find ? -1 : found >= 0 ? found : foundRow(props.chat.rows(), find, near)
  }, -1)
  createEffect(
    on(linkedRow, (at) => {
      if (at < 0) return
      setFollowing(false)
      batch(() => {
        setFrom(frameBefore(at))
        drawUntil(at + 1)
      })
      queueMicrotask(() => {
        const row = page.children[at - (from() ?? 0)]
        if (!row) return
        row.classList.add('linked')
        const match = query.find && markWords(row, query.find)
        const isRoomBelow = () =>
          page.getBoundingClientRect().bottom - row.getBoundingClientRect().bottom > scroller.clientHeight
        while (until() !== undefined && !isRoomBelow()) drawUntil((until() ?? 0) + rowsPerFrame)
        ;(match || row).scrollIntoView({ block: match ? 'center' : 'start' })
      })
    }),
  )

  const edges = () => ({ top: scroller.scrollTop, bottom: scroller.scrollTop + scroller.clientHeight })
  const isAtEnd = () => until() === undefined && scroller.scrollHeight - edges().bottom < 8

  function follow(): void {
    if (until() !== undefined) setFrom(frameBefore(rows().length))
    setUntil()
    setFollowing(true)
    settle()
  }
  createEffect(on(() => props.sends, follow, { defer: true }))

  function settle(): void {
    if (following()) scroller.scrollTop = scroller.scrollHeight
    last = edges()
    setEndHidden(!following() && !isAtEnd())
    const end = until()
    const drawsBelow = end !== undefined && scroller.scrollHeight - edges().bottom < drawnAbovePx
    if (!drawsBelow && (!from() || scroller.scrollTop > drawnAbovePx)) return
    cancelAnimationFrame(frame)
    frame = requestAnimationFrame(() => {
      if (drawsBelow) return void drawUntil(end + rowsPerFrame / 2)
      const fromEnd = scroller.scrollHeight - scroller.scrollTop
      setFrom(frameBefore(from() ?? 0))
      scroller.scrollTop = scroller.scrollHeight - fromEnd
    })
  }

  function onScroll(): void {
    const atEnd = isAtEnd()
    // Both edges are compared: the top edge also moves up without any scrolling when an answered approval disappears.
    const { top, bottom } = edges()
    if (atEnd || (top < last.top && bottom < last.bottom - 1)) setFollowing(atEnd)
    settle()
  }

  onMount(() => {
    const observer = new ResizeObserver(settle)
    for (const element of [scroller, page]) observer.observe(element)
    onCleanup(() => {
      observer.disconnect()
      cancelAnimationFrame(frame)
    })
  })

  return (
    <div class="transcript">
      <div
        ref={scroller}
        class="transcript-scroller"
        role="log"
        aria-label="Conversation"
        aria-live="off"
        tabIndex={0}
        onScroll={onScroll}
      >
        <div
          ref={page}
          class="transcript-page"
          // Unfolding something must not scroll it away.
          on:click={{
            capture: true,
            handleEvent: ({ target }) =>
              (target as Element).closest('[aria-expanded=false], .diff') && setFollowing(false),
          }}
        >
          <For each={shown()}>
            {(row) => (
              <Contained>
                <TranscriptRow chat={props.chat} content={row.content()} />
              </Contained>
            )}
          </For>
          <Show when={until() === undefined}>
            <Activity chat={props.chat} />
          </Show>
        </div>
      </div>
      <Show when={props.chat.isLive() && rows().length === 0 && !props.chat.isResponding()}>
        <EmptyState icon={MessagesSquare} title="What shall the agent do?">
          <p>
            It is given the rules of your <a href="/context">spec map</a> as it goes. Type{' '}
            <kbd class="keycap">/</kbd> for commands and <kbd class="keycap">@</kbd> for files.
          </p>
        </EmptyState>
      </Show>
      <MakeNode
        chatId={props.chat.id}
        page={page}
        turnOf={(row) => shown()[[...page.children].indexOf(row)]?.content().turn}
      />
      <Show when={isEndHidden()}>
        <IconButton
          class="transcript-end"
          variant="plain"
          label="Jump to the end"
          icon={ArrowDown}
          onClick={follow}
        />
      </Show>
    </div>
  )
}
