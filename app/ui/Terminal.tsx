import './CodeBlock.css'
import './Terminal.css'
import Anser from 'anser'
import { createMemo, createSignal, For, onMount, Show } from 'solid-js'
import { addressOfPlace, splitAtPlaces } from '#core/chat/file-places'
import { Button } from './Button'
import { CopyButton } from './CopyButton'

const linesAtFirst = 200
const charactersPerLine = 60

/** As a terminal would leave it: a carriage return starts its line again, and titles and links are not text. */
const settled = (text: string) =>
  text
    // oxlint-disable-next-line no-control-regex
    .replace(/\x1b\][^\x07\x1b]*(\x07|\x1b\\)?|\x1b[()][A-Z0-9]/g, '')
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')

/** What a program printed, in its colours, with links to the files that it names. A long output shows its end. */
export function Terminal(props: { text: string; lines?: number; startsAtEnd?: boolean }) {
  let box!: HTMLPreElement
  const [most, setMost] = createSignal(props.lines ?? linesAtFirst)
  const room = () => Math.max(most() * charactersPerLine, 2000)
  const lines = createMemo(() => settled(props.text.slice(-room()).trimEnd()))
  const hasMore = () => props.lines === undefined && (props.text.length > room() || lines().length > most())
  const spans = createMemo(() => Anser.ansiToJson(lines().slice(-most()).join('\n'), { remove_empty: true }))
  onMount(() => (props.startsAtEnd || hasMore()) && (box.scrollTop = box.scrollHeight))

  return (
    <div class="code-block terminal">
      <CopyButton label="Copy output" text={() => Anser.ansiToText(settled(props.text).join('\n'))} />
      <Show when={hasMore()}>
        <Button variant="quiet" onClick={() => setMost(most() * 4)}>
          Show earlier output
        </Button>
      </Show>
      <pre ref={box} tabIndex={0} dir="ltr">
        <For each={spans()}>
          {({ content, fg, bg, decorations }) => (
            <span
              class={[...decorations, fg && 'fg', bg && 'bg']
                .filter(Boolean)
                .map((name) => `ansi-${name}`)
                .join(' ')}
              style={{ '--fg': fg ? `rgb(${fg})` : undefined, '--bg': bg ? `rgb(${bg})` : undefined }}
            >
              <For each={splitAtPlaces(content, { isCode: true })}>
                {({ text, place }) => (place ? <a href={addressOfPlace(place)}>{text}</a> : text)}
              </For>
            </span>
          )}
        </For>
      </pre>
    </div>
  )
}
