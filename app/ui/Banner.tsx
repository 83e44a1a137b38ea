import './Banner.css'
import { Show, type JSX } from 'solid-js'
import type { Tone } from './Badge'

/**
 * A state that lasts until something is done about it: a paragraph, then the buttons that do it.
 * One that comes and goes during work stands `below` its screen, where it moves nothing.
 */
export function Banner(props: { tone: Tone; inset?: boolean; below?: boolean; children: JSX.Element }) {
  return (
    <div
      class="banner"
      classList={{ inset: props.inset, below: props.below }}
      data-tone={props.tone}
      aria-live="polite"
    >
      {props.children}
    </div>
  )
}

/** A failure, where it happened. Nothing while there is none. */
export function ProblemBanner(props: { text: string | undefined }) {
  return (
    <Show when={props.text}>
      <Banner tone="danger" inset>
        <p role="alert">{props.text}</p>
      </Banner>
    </Show>
  )
}
