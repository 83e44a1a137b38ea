import { createEffect, createSignal, onCleanup, Show } from 'solid-js'
import { messageOf } from '#core/text/message-of'
import { CodeBlock } from './CodeBlock'
import { Disclosure } from './Disclosure'
import type { Picture } from './draw-mermaid'
import { isDark } from './theme'

/** A diagram as a picture, which can hold no link, script or request. Until it is drawn, and if it cannot be, its text. */
export function Mermaid(props: { source: string }) {
  const [picture, setPicture] = createSignal<Picture>()
  const [problem, setProblem] = createSignal<string>()
  createEffect(() => {
    const [source, dark] = [props.source, isDark()]
    let isCurrent = true
    onCleanup(() => (isCurrent = false))
    setProblem()
    import('./draw-mermaid')
      .then(({ drawMermaid }) => drawMermaid(source, dark))
      .then(
        (drawn) => isCurrent && setPicture(drawn),
        (error: unknown) => isCurrent && setProblem(messageOf(error).split('\n')[0]),
      )
  })

  return (
    <Show
      when={!problem() && picture()}
      fallback={
        <>
          <CodeBlock code={props.source} />
          <Show when={problem()}>
            <p class="muted small">This diagram cannot be drawn. {problem()}</p>
          </Show>
        </>
      }
    >
      {(drawn) => (
        <div class="mermaid-diagram">
          <div tabIndex={0}>
            <img alt="Diagram" {...drawn()} style={{ 'min-width': `${drawn().width * 0.6}px` }} />
          </div>
          <Disclosure summary={<span class="muted small">Mermaid source</span>}>
            <CodeBlock code={props.source} />
          </Disclosure>
        </div>
      )}
    </Show>
  )
}
