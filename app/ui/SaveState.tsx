import { Show } from 'solid-js'
import { Banner } from './Banner'
import { Button } from './Button'

// For forms that save themselves: see map/autosave.ts.

interface Form {
  isSaved: () => boolean
  problem: () => string | undefined
  finish: () => Promise<void>
}

export function SaveState(props: { form: Form }) {
  return (
    <span class="grow truncate muted small save-state">
      {props.form.problem() ? 'Not saved' : props.form.isSaved() ? 'Saved' : 'Editing…'}
    </span>
  )
}

export function SaveProblem(props: { form: Form }) {
  return (
    <Show when={props.form.problem()}>
      <Banner tone="danger">
        <p role="alert">{props.form.problem()} What you typed is still here.</p>
        <Button onClick={() => props.form.finish()}>Try again</Button>
      </Banner>
    </Show>
  )
}
