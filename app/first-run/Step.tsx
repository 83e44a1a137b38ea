import Check from 'virtual:icons/check'
import { Show, type JSX } from 'solid-js'

interface StepProps {
  title: string
  state: 'open' | 'done' | 'failed'
  actions?: JSX.Element
  children: JSX.Element
}

export function Step(props: StepProps) {
  return (
    <li class="first-run-step" data-state={props.state} aria-label={props.title}>
      <span class="step-number">
        <Show when={props.state === 'done'}>
          <Check role="img" aria-label="Done" />
        </Show>
      </span>
      <div>
        <h3>{props.title}</h3>
        <p class="muted" aria-live="polite">
          {props.children}
        </p>
      </div>
      <div class="row wrap">{props.actions}</div>
    </li>
  )
}
