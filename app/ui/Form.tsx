import { createEffect, Show, type JSX } from 'solid-js'
import { createProblem } from './problem'
import { Banner } from './Banner'

/** Submits once at a time. A failure is shown in place, and what was typed stays. */
export function Form(props: { onSubmit: () => unknown; class?: string; children: JSX.Element }) {
  const [problem, setProblem] = createProblem()
  let submitting = false
  let alert: HTMLElement | undefined
  // In a long sheet, and after a shortcut, the end of the form may be out of view.
  createEffect(() => problem() && alert?.parentElement?.scrollIntoView({ block: 'nearest' }))

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault()
    if (submitting) return
    submitting = true
    setProblem()
    try {
      await props.onSubmit()
    } catch (error) {
      setProblem(error)
    }
    submitting = false
  }

  return (
    <form
      class={`stack ${props.class ?? ''}`}
      onSubmit={(event) => void submit(event)}
      onInput={() => setProblem()}
    >
      {props.children}
      <Show when={problem()}>
        <Banner tone="danger" inset>
          <p ref={(made) => (alert = made)} role="alert">
            {problem()}
          </p>
        </Banner>
      </Show>
    </form>
  )
}
