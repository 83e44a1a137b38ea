import { For, Match, Switch } from 'solid-js'
import { splitMarkdown } from '#core/chat/reply/split-markdown'
import type { CommandResult } from '#core/protocol/chat-calls'
import { Dialog } from '../../ui/Dialog'
import { Markdown } from '../../ui/Markdown'
import { Picker } from '../../ui/Picker'
import type { OpenChat } from '../open-chat'
import { PullRequestDialog } from '../shipping/PullRequestDialog'
import { PermissionsDialog } from './PermissionsDialog'
import { PickSeveral } from './PickSeveral'
import { QuestionDialog } from './QuestionDialog'

interface ResultDialogProps {
  chat?: OpenChat
  /** Of the command that gave the result. */
  name: string
  result: CommandResult
  run: (name: string, argument?: string) => Promise<void>
  onClose: () => void
}

/** The dialog that a command's result asks for, if any. */
export default function ResultDialog(props: ResultDialogProps) {
  const { chat, result, onClose } = props
  const choose = (argument: string) => props.run(result.pick?.command ?? props.name, argument)
  return (
    <Switch>
      <Match when={result.markdown ?? result.preview} keyed>
        {(markdown) => (
          <Dialog title={/^# (.*)/.exec(markdown)?.[1] ?? 'Result'} shape="wide" onClose={onClose}>
            <For each={splitMarkdown(markdown.replace(/^# .*/, ''))}>
              {(piece) => <Markdown text={piece} />}
            </For>
          </Dialog>
        )}
      </Match>
      <Match when={result.openPermissions && chat?.state()}>
        {(state) => <PermissionsDialog chat={chat!} state={state()} onClose={onClose} />}
      </Match>
      <Match when={result.openPullRequest && chat}>
        <PullRequestDialog chat={chat!} title={result.openPullRequest?.title} onClose={onClose} />
      </Match>
      <Match when={!!result.pick?.several && result.pick} keyed>
        {({ title, options, several = '' }) => (
          <Dialog title={title} onClose={onClose}>
            <PickSeveral options={options} verb={several} onSubmit={(all) => choose(all.join('\n'))} />
          </Dialog>
        )}
      </Match>
      <Match when={!!result.pick?.about && result.pick} keyed>
        {({ title, about = '', options }) => (
          <QuestionDialog title={title} about={about} options={options} onChoose={choose} onClose={onClose} />
        )}
      </Match>
      <Match when={result.pick} keyed>
        {({ title, options }) => (
          <Picker
            label={title}
            choices={options.map(({ label, argument }) => ({ label, choose: () => choose(argument) }))}
            onClose={onClose}
          />
        )}
      </Match>
    </Switch>
  )
}
