import './shipping.css'
import { createResource, createSignal, For, Match, onCleanup, Show, Switch } from 'solid-js'
import type { PullRequestDecision, PullRequestDraft } from '#core/protocol/shipping-calls'
import { messageOf } from '#core/text/message-of'
import { counted } from '#core/text/numbers'
import { visible } from '#core/text/visible'
import { pushingBranch } from '#core/worktrees/steps'
import { Banner } from '../../ui/Banner'
import { Button, IconButton } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { Disclosure } from '../../ui/Disclosure'
import { Field } from '../../ui/Field'
import { Form } from '../../ui/Form'
import { focusSoon } from '../../ui/keep-focus'
import { toast } from '../../ui/toast'
import type { OpenChat } from '../open-chat'
import RefreshCw from 'virtual:icons/refresh-cw'

interface Props {
  chat: OpenChat
  title?: string
  onClose: () => void
}

/** Shows all that would leave the machine, and sends it at one click. */
export function PullRequestDialog(props: Props) {
  const [draft, { refetch }] = createResource(() => props.chat.call('chat.pullRequestDraft', {}))
  onCleanup(() => draft.loading && props.chat.command('pull-request-stop').catch(() => {}))
  return (
    <Dialog
      title="Pull request"
      shape="wide"
      actions={
        <IconButton
          label="Look again"
          icon={RefreshCw}
          disabled={draft.loading}
          onClick={() => void refetch()}
        />
      }
      onClose={props.onClose}
    >
      <Switch>
        <Match when={draft.loading}>
          <p class="muted" role="status">
            {props.chat.state()?.working ?? 'Drafting'}…
          </p>
        </Match>
        <Match when={draft.state === 'errored'}>
          <Banner tone="danger" inset>
            <p role="alert">{messageOf(draft.error)}</p>
            <StopPush chat={props.chat} />
          </Banner>
        </Match>
        <Match when={draft.latest} keyed>
          {(made) => <DraftForm {...props} draft={made} />}
        </Match>
      </Switch>
    </Dialog>
  )
}

function DraftForm(props: Props & { draft: PullRequestDraft }) {
  const { seen, existing, commits, uncommitted, objections, ...draft } = props.draft
  const [title, setTitle] = createSignal(props.title ?? draft.title)
  const [body, setBody] = createSignal(draft.body)
  const [isDraft, setDraft] = createSignal(false)
  const [overrules, setOverrules] = createSignal(false)
  const verb =
    uncommitted.length > 0
      ? existing
        ? 'Commit and push'
        : 'Commit, push and open'
      : existing
        ? 'Push'
        : 'Push and open'

  async function submit(): Promise<void> {
    const despite = overrules() ? objections : []
    const decision: PullRequestDecision = { seen, title: title(), body: body(), isDraft: isDraft(), despite }
    const result = await props.chat.command('pull-request', JSON.stringify(decision))
    if (result.pick) throw new Error(result.pick.title)
    if (result.message) toast(result.message)
    props.onClose()
  }

  return (
    <Form class="pull-request-draft" onSubmit={submit}>
      <p>
        Pushes <strong>{draft.branch}</strong> to {draft.destination}, for{' '}
        {existing && `pull request #${existing} into `}
        <strong>{draft.base}</strong>.
      </p>
      <Listed summary={`${counted(commits.length, 'commit')} to push`} lines={commits} />
      <Listed summary={`${counted(uncommitted.length, 'file')} to commit`} lines={uncommitted} />
      <Show when={!existing || uncommitted.length > 0}>
        <Field
          label={existing ? 'Commit message' : 'Title'}
          hint={!existing && uncommitted.length > 0 && 'It is also the commit message.'}
        >
          <input ref={focusSoon} value={title()} onInput={(event) => setTitle(event.currentTarget.value)} />
        </Field>
      </Show>
      <Show when={!existing}>
        <Field label="Description">
          <textarea rows={12} value={body()} onInput={(event) => setBody(event.currentTarget.value)} />
        </Field>
      </Show>
      <Show when={objections.length > 0}>
        <Banner tone="warning" inset>
          <p>{visible(objections.join('; '))}.</p>
          <label class="row">
            <input type="checkbox" onChange={(event) => setOverrules(event.currentTarget.checked)} />
            Push anyway
          </label>
        </Banner>
      </Show>
      <div class="row wrap">
        <Show when={!existing}>
          <label class="row">
            <input type="checkbox" onChange={(event) => setDraft(event.currentTarget.checked)} />
            As a draft
          </label>
        </Show>
        <span class="grow muted" role="status">
          {props.chat.state()?.working && `${props.chat.state()?.working}…`}
        </span>
        <StopPush chat={props.chat} />
        <Button type="submit" variant="primary" disabled={objections.length > 0 && !overrules()}>
          {verb}
        </Button>
      </div>
    </Form>
  )
}

/** A push goes on when its dialog is closed, so one that is opened meanwhile offers this too. */
function StopPush(props: Pick<Props, 'chat'>) {
  return (
    <Show when={props.chat.state()?.working === pushingBranch}>
      <Button onClick={() => props.chat.command('pull-request-stop')}>Stop</Button>
    </Show>
  )
}

function Listed(props: { summary: string; lines: string[] }) {
  return (
    <Show when={props.lines.length > 0}>
      <Disclosure summary={props.summary} startsOpen={props.lines.length <= 5}>
        <ul class="mono small">
          <For each={props.lines}>{(line) => <li>{visible(line)}</li>}</For>
        </ul>
      </Disclosure>
    </Show>
  )
}
