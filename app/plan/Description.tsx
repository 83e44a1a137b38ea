import { createSignal, lazy, Show } from 'solid-js'
import { Button } from '../ui/Button'
import { MarkdownEditor } from '../ui/MarkdownEditor'
import { ItemSection } from './ItemSection'

const LongMarkdown = lazy(() => import('../ui/LongMarkdown'))

/** Reads as a document until it is clicked. */
export function Description(props: { text: string; onInput: (text: string) => void }) {
  const [editing, setEditing] = createSignal(false)

  function editOnClick({ target }: MouseEvent): void {
    const isSelecting = getSelection()?.isCollapsed === false
    if (!isSelecting && !(target as Element).closest('a, button')) setEditing(true)
  }

  const edit = (
    <Button variant="quiet" aria-label="Edit description" onClick={() => setEditing(true)}>
      Edit
    </Button>
  )
  const reading = (
    <ItemSection title="Description" actions={edit}>
      <div class="item-description" onClick={editOnClick}>
        <Show when={props.text.trim()} fallback={<p class="muted">Add a description…</p>}>
          <LongMarkdown text={props.text} />
        </Show>
      </div>
    </ItemSection>
  )
  return (
    <Show when={editing()} fallback={reading}>
      <MarkdownEditor
        label="Description"
        placeholder="Markdown"
        grows
        autofocus
        value={props.text}
        onInput={props.onInput}
      />
    </Show>
  )
}
