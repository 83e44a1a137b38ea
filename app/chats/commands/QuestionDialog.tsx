import './commands.css'
import { For } from 'solid-js'
import { Button } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { toastError } from '../../ui/toast'

interface QuestionDialogProps {
  title: string
  about: string
  options: { argument: string; label: string }[]
  onChoose: (argument: string) => Promise<void>
  onClose: () => void
}

/** A question to read before answering. Cancel has the focus, so a hasty Enter changes nothing. */
export function QuestionDialog(props: QuestionDialogProps) {
  function choose(argument: string): void {
    props.onClose()
    props.onChoose(argument).catch(toastError)
  }

  return (
    <Dialog title={props.title} onClose={props.onClose}>
      <div class="command-question stack">
        <p>{props.about}</p>
        <div class="row end">
          <Button variant="quiet" autofocus onClick={props.onClose}>
            Cancel
          </Button>
          <For each={props.options}>
            {({ argument, label }) => <Button onClick={() => choose(argument)}>{label}</Button>}
          </For>
        </div>
      </div>
    </Dialog>
  )
}
