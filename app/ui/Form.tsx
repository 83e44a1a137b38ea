import { createEffect, type JSX } from 'solid-js'
import { createProblem } from './problem'
import { ProblemBanner } from './Banner'

interface FormProps {
  onSubmit: () => unknown
  /** Ctrl+Enter and Ctrl+S submit it too, for a form whose Enter starts a new line. */
  savesOnShortcut?: boolean
  class?: string
  children: JSX.Element
}

/** Submits once at a time. A failure is shown in place, and what was typed stays. */
export function Form(props: FormProps) {
  const [problem, setProblem] = createProblem()
  let submitting = false
  let form!: HTMLFormElement
  // In a long sheet, and after a shortcut, the end of the form may be out of view.
  createEffect(() => problem() && form.lastElementChild?.scrollIntoView({ block: 'nearest' }))

  async function submit(event: Event): Promise<void> {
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

  function onKeyDown(event: KeyboardEvent): void {
    if (props.savesOnShortcut && (event.ctrlKey || event.metaKey) && ['Enter', 's'].includes(event.key))
      void submit(event)
  }

  return (
    <form
      ref={form}
      onKeyDown={onKeyDown}
      class={`stack ${props.class ?? ''}`}
      onSubmit={(event) => void submit(event)}
      onInput={() => setProblem()}
    >
      {props.children}
      <ProblemBanner text={problem()} />
    </form>
  )
}
