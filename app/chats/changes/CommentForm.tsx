import { onMount } from 'solid-js'
import { Button } from '../../ui/Button'
import { Form } from '../../ui/Form'
import { isComposing } from '../../ui/shortcuts'
import type { CommentDraft } from './comment-draft'

export function CommentForm(props: { draft: CommentDraft; onSubmit: () => Promise<void> }) {
  const { draft } = props
  let field!: HTMLTextAreaElement
  onMount(() => draft.wasJustOpened() && field.focus())
  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return
    if (event.key === 'Escape') draft.close()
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
        value={draft.text()}
        onInput={(event) => draft.type(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="row end">
        <Button variant="quiet" onClick={() => draft.close()}>
          Cancel
        </Button>
        <Button type="submit" variant="primary" disabled={draft.text().trim() === ''}>
          Add comment
        </Button>
      </div>
    </Form>
  )
}
