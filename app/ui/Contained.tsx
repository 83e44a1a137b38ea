import { ErrorBoundary, type ParentProps } from 'solid-js'
import { messageOf } from '#core/text/message-of'

/** A part made of what an agent sent. If it cannot be drawn, the rest of the screen goes on working. */
export function Contained(props: ParentProps) {
  return (
    <ErrorBoundary
      fallback={(error: unknown) => <p class="muted">This cannot be shown: {messageOf(error)}</p>}
    >
      {props.children}
    </ErrorBoundary>
  )
}
