import { onMount } from 'solid-js'
import { Button } from '../../ui/Button'
import { Form } from '../../ui/Form'
import { isComposing } from '../../ui/shortcuts'

export function CommentForm(props: {
  text: string
  onInput: (text: string) => void
  onSubmit: () => Promise<void>
  onClose: () => void
}) {
  let field!: HTMLTextAreaElement
  onMount(() => field.focus())
  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return
    if (event.key === 'Escape') props.onClose()
    else if (event.key === 'Enter' && !event.shiftKey) field.form?.requestSubmit()
    else return
    event.preventDefault()
  }
  return (
    <Form class="diff-comment" onSubmit={props.onSubmit}>
      <textarea
        ref={field}
        aria-label="Comment"
        placeholder="What should change here?"
        value={props.text}
        onInput={(event) => props.onInput(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="row end">
        <Button variant="quiet" onClick={props.onClose}>
          Cancel
        </Button>
        <Button type="submit" variant="primary" disabled={props.text.trim() === ''}>
          Add comment
        </Button>
      </div>
    </Form>
  )
}
