import { createSignal, Show, type JSX } from 'solid-js'
import { messageOf } from '#core/text/message-of'
import { Banner } from './Banner'

/** Submits once at a time. A failure is shown in place, and what was typed stays. */
export function Form(props: { onSubmit: () => unknown; class?: string; children: JSX.Element }) {
  const [problem, setProblem] = createSignal<string>()
  let submitting = false

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault()
    if (submitting) return
    submitting = true
    try {
      await props.onSubmit()
      setProblem()
    } catch (error) {
      setProblem(messageOf(error))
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
          <p role="alert">{problem()}</p>
        </Banner>
      </Show>
    </form>
  )
}
