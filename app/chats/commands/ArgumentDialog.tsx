import { createSignal } from 'solid-js'
import { stampOf } from '#core/chat/time'
import { titleOfChat } from '#core/chat/titles'
import type { ChatSummary, CommandInfo } from '#core/protocol/chat-calls'
import { Button } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { Field } from '../../ui/Field'
import { Form } from '../../ui/Form'

interface ArgumentDialogProps {
  title: string
  input: NonNullable<CommandInfo['input']>
  /** For an input that starts from the open chat's title. */
  chat?: ChatSummary
  /** Closes the dialog, unless it fails. */
  run: (argument: string) => Promise<void>
  onClose: () => void
}

/** Asks for a command's argument, and stays until the command has taken it. */
export default function ArgumentDialog(props: ArgumentDialogProps) {
  let field!: HTMLInputElement
  const [isWorking, setWorking] = createSignal(false)

  const title = props.chat && titleOfChat(props.chat, '')
  const start = (props.input.startsFrom === 'title' && title?.replace(/…$/, '')) || ''

  async function submit(): Promise<void> {
    setWorking(true)
    await props.run(field.value).finally(() => setWorking(false))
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
