import { createSignal, onMount, type JSX } from 'solid-js'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { Dialog } from '../ui/Dialog'
import { Field } from '../ui/Field'
import { Form } from '../ui/Form'
import { MarkdownEditor } from '../ui/MarkdownEditor'
import { toast, toastError } from '../ui/toast'
import type { PlanKind } from './plan'

interface Written {
  name: string
  content: string
}

interface NewItemDialogProps {
  projectId: string
  kind: PlanKind
  onCreate: (written: Written) => Promise<void>
  onClose: () => void
  /** More fields. */
  children?: JSX.Element
}

const blank: Written = { name: '', content: '' }

/** What is typed here and not created is there again the next time. */
export function NewItemDialog(props: NewItemDialogProps) {
  const { formDrafts } = useServices()
  const key = `new-${props.kind}/${props.projectId}`
  const [written, setWritten] = createSignal(blank)
  const [more, setMore] = createSignal(false)
  let nameInput!: HTMLInputElement

  function set(fields: Partial<Written>): void {
    const next = setWritten({ ...written(), ...fields })
    formDrafts.set(key, next.name || next.content ? next : undefined)
  }
  onMount(() => {
    formDrafts.get<Written>(key).then((kept) => kept && written() === blank && setWritten(kept), toastError)
  })

  async function create(): Promise<void> {
    const typed = written()
    // Emptied first, so that the next name can be typed at once.
    if (more()) setWritten(blank)
    nameInput.focus()
    try {
      await props.onCreate({ ...typed, name: typed.name.trim() })
    } catch (error) {
      setWritten(typed)
      throw error
    }
    if (more()) toast(`Added ${typed.name}`)
    else props.onClose()
    if (written() === typed || written() === blank) formDrafts.set(key)
  }

  return (
    <Dialog title={`New ${props.kind}`} onClose={props.onClose}>
      <Form onSubmit={create} savesOnShortcut>
        <Field label="Name">
          <input
            ref={nameInput}
            aria-required="true"
            value={written().name}
            onInput={(event) => set({ name: event.currentTarget.value })}
          />
        </Field>
        <MarkdownEditor
          label="Description"
          placeholder="Markdown"
          value={written().content}
          onInput={(content) => set({ content })}
        />
        {props.children}
        <div class="row">
          <label class="row grow muted">
            <input type="checkbox" onChange={(event) => setMore(event.currentTarget.checked)} />
            Keep open for another
          </label>
          <Button type="submit" variant="primary">
            Create {props.kind}
          </Button>
        </div>
      </Form>
    </Dialog>
  )
}
