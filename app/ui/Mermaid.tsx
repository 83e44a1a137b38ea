import { Show } from 'solid-js'
import { createQuery } from '../link/query'
import { CodeBlock } from './CodeBlock'
import { Disclosure } from './Disclosure'
import { isDark } from './theme'

/** A diagram as a picture, which can hold no link, script or request. Until it is drawn, and if it cannot be, its text. */
export function Mermaid(props: { source: string }) {
  const picture = createQuery(
    () => ({ source: props.source, dark: isDark() }),
    async ({ source, dark }) => (await import('./draw-mermaid')).drawMermaid(source, dark),
  )

  return (
    <Show
      when={picture.value()}
      fallback={
        <>
          <CodeBlock code={props.source} />
          <Show when={picture.problem()}>
            <p class="muted small">This diagram cannot be drawn. {picture.problem()?.split('\n')[0]}</p>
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
