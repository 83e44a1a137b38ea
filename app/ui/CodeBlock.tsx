import './CodeBlock.css'
import { createMemo, createResource, createSignal, Index, Show } from 'solid-js'
import { counted } from '#core/text/numbers'
import { Button } from './Button'
import { CopyButton } from './CopyButton'
import type { Span } from './highlight'

// Past this much, highlighting and layout would be felt.
const shownAtFirst = 12_000

/** Those that have loaded, so that a block that is drawn anew does not flash uncoloured. */
const highlighters = new Map<string, ((code: string) => Span[]) | undefined>()

async function load(language: string) {
  highlighters.set(language, await (await import('./highlight')).highlighterFor(language))
  return highlighters.get(language)
}

/** With `firstLine`, the lines are numbered from there. With `lines`, only so many show at first. */
export function CodeBlock(props: { code: string; language?: string; firstLine?: number; lines?: number }) {
  const [showAll, setShowAll] = createSignal(false)
  const [highlight] = createResource(
    () => props.language,
    (language) => highlighters.get(language) ?? load(language),
    { initialValue: undefined },
  )
  const start = createMemo(() => {
    const code = props.code.slice(0, shownAtFirst)
    return props.lines && !showAll() ? code.split('\n', props.lines).join('\n') : code
  })
  const spans = createMemo(
    () => (highlight.state === 'ready' && highlight.latest?.(start())) || [{ text: start(), classes: '' }],
  )
  const numbers = (first: number) =>
    (showAll() ? props.code : start())
      .split('\n')
      .map((_, at) => first + at)
      .join('\n')

  return (
    <div class="code-block">
      <CopyButton label="Copy code" text={() => props.code} />
      <pre tabIndex={0} dir="ltr" classList={{ numbered: props.firstLine !== undefined }}>
        <Show when={props.firstLine}>{(first) => <span aria-hidden="true">{numbers(first())}</span>}</Show>
        <code>
          <Index each={spans()}>{(span) => <span class={span().classes}>{span().text}</span>}</Index>
          {showAll() ? props.code.slice(shownAtFirst) : ''}
        </code>
      </pre>
      <Show when={props.code.length > start().length && !showAll()}>
        <Button variant="quiet" onClick={() => setShowAll(true)}>
          Show all{' '}
          {props.lines
            ? counted(props.code.split('\n').length, 'line')
            : counted(props.code.length, 'character')}
        </Button>
      </Show>
    </div>
  )
}
