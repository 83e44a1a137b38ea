import { createSignal } from 'solid-js'
import { stampOf } from '#core/chat/time'
import type { CommandInfo } from '#core/protocol/chat-calls'
import { Button } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { Field } from '../../ui/Field'
import { Form } from '../../ui/Form'

interface ArgumentDialogProps {
  title: string
  input: NonNullable<CommandInfo['input']>
  /** The open chat's, for an input that starts from it. */
  chatTitle?: string
  run: (argument: string) => Promise<void>
  onClose: () => void
}

/** Asks for a command's argument, and stays until the command has taken it. */
export function ArgumentDialog(props: ArgumentDialogProps) {
  let field!: HTMLInputElement
  const [isWorking, setWorking] = createSignal(false)

  const start = (props.input.startsFrom === 'title' && props.chatTitle) || ''

  async function submit(): Promise<void> {
    setWorking(true)
    await props.run(field.value).finally(() => setWorking(false))
    props.onClose()
  }

  return (
    <Dialog title={props.title.replace(/…$/, '')} onClose={props.onClose}>
      <Form onSubmit={submit}>
        <Field label={props.input.label} hint={props.input.hint}>
          <input
            ref={field}
            type={props.input.type ?? 'text'}
            value={props.input.type === 'date' ? stampOf(new Date()).slice(0, 10) : start}
            onFocus={(event) => event.currentTarget.select()}
          />
        </Field>
        <div class="row">
          <span class="grow muted" role="status">
            {isWorking() ? 'Working…' : ''}
          </span>
          <Button type="submit" variant="primary">
            {props.input.submit}
          </Button>
        </div>
      </Form>
    </Dialog>
  )
}
