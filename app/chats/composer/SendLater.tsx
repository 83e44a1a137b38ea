import '../commands/commands.css'
import Clock from 'virtual:icons/clock'
import { createSignal, For, Show } from 'solid-js'
import { parseSendTime, sendTimeForms, withoutTimeZone } from '#core/chat/commands/send-time'
import type { PendingSend } from '#core/protocol/chat-calls'
import { Banner } from '../../ui/Banner'
import { Button, IconButton } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { Field } from '../../ui/Field'
import { Form } from '../../ui/Form'
import { dateAndTime } from '../../ui/time'
import type { Draft } from './draft'
import type { OpenChat } from '../open-chat'

const usualTimes = [
  { when: '30m', label: 'In 30 minutes' },
  { when: '2h', label: 'In 2 hours' },
  { when: '9:00', label: 'At 9:00' },
]

function meaningOf(typed: string): string {
  try {
    const at = parseSendTime(typed, Date.now())
    return at > Date.now() ? `Goes out ${dateAndTime(at)}.` : 'That is past, so it goes out at once.'
  } catch {
    return `Such as ${sendTimeForms}.`
  }
}

export function SendLater(props: { chat: OpenChat; draft: Draft }) {
  const [typed, setTyped] = createSignal<string>()
  const times = () => [
    ...(props.chat.state()?.limitResetsAt ? [{ when: '', label: 'When the limit resets' }] : []),
    ...usualTimes,
  ]

  async function schedule(when: string): Promise<void> {
    await props.draft.flush()
    await props.chat.command('schedule', withoutTimeZone(when, Date.now()))
    setTyped()
  }

  return (
    <>
      <IconButton
        label="Schedule"
        icon={Clock}
        disabled={!props.chat.isLive() || props.draft.text().trim() === ''}
        onClick={() => setTyped('')}
      />
      <Show when={typed() !== undefined}>
        <Dialog title="Schedule this message" onClose={() => setTyped()}>
          <Form onSubmit={() => schedule(typed() ?? '')}>
            <Field label="When" hint={meaningOf(typed() ?? '')}>
              <input onInput={(event) => setTyped(event.currentTarget.value)} />
            </Field>
            <div class="row wrap">
              <For each={times()}>
                {({ when, label }) => <Button onClick={() => schedule(when)}>{label}</Button>}
              </For>
              <span class="grow" />
              <Button type="submit" variant="primary">
                Schedule
              </Button>
            </div>
          </Form>
        </Dialog>
      </Show>
    </>
  )
}

export function describePending({ kind, at }: PendingSend): string {
  const time = dateAndTime(at)
  if (kind === 'scheduled') return `Scheduled for ${time}`
  return kind === 'parked'
    ? `Parked by a usage limit until ${time}`
    : `Resumes after the usage limit, ${time}`
}

export function PendingBanner(props: { chat: OpenChat }) {
  return (
    <Show when={props.chat.state()?.pending}>
      {(pending) => (
        <Banner tone={pending().isAltered ? 'warning' : 'info'} inset>
          <p>
            {describePending(pending())}.{' '}
            <Show when={pending().kind !== 'resume'}>
              {pending().isAltered
                ? 'The message was changed by something other than you, so it goes out as plain text.'
                : 'You can edit the message until then.'}
            </Show>
          </p>
          <Button onClick={() => props.chat.command('cancel-resume')}>Cancel</Button>
        </Banner>
      )}
    </Show>
  )
}
