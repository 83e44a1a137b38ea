import { For, Match, Show, Switch } from 'solid-js'
import { titleOfChat } from '#core/chat/titles'
import { splitMarkdown } from '#core/chat/reply/split-markdown'
import type { ChatSummary, CommandInfo, CommandResult } from '#core/protocol/chat-calls'
import { Dialog } from '../../ui/Dialog'
import { Markdown } from '../../ui/Markdown'
import { Picker } from '../../ui/Picker'
import { ArgumentDialog } from './ArgumentDialog'
import type { OpenChat } from '../open-chat'
import { PullRequestDialog } from '../shipping/PullRequestDialog'
import { PermissionsDialog } from './PermissionsDialog'
import { PickSeveral } from './PickSeveral'

const titleOf = (chat?: ChatSummary) => chat && titleOfChat(chat, '').replace(/…$/, '')

/** Asks for a command's argument, or shows its result. */
export default function CommandDialogs(props: {
  chat?: OpenChat
  asking?: CommandInfo
  shown?: CommandResult & { name: string }
  run: (name: string, argument?: string) => Promise<void>
  onAsked: () => void
  onClose: () => void
}) {
  return (
    <Switch>
      <Match when={props.asking} keyed>
        {({ name, title, input }) => (
          <Show when={input}>
            {(asked) => (
              <ArgumentDialog
                title={title}
                input={asked()}
                chatTitle={titleOf(props.chat?.state())}
                run={(argument) => props.run(name, argument)}
                onClose={props.onAsked}
              />
            )}
          </Show>
        )}
      </Match>
      <Match when={props.shown?.markdown ?? props.shown?.preview}>
        {(markdown) => (
          <Dialog title={/^# (.*)/.exec(markdown())?.[1] ?? 'Result'} shape="wide" onClose={props.onClose}>
            <For each={splitMarkdown(markdown().replace(/^# .*/, ''))}>
              {(piece) => <Markdown text={piece} />}
            </For>
          </Dialog>
        )}
      </Match>
      <Match when={props.shown?.openPermissions && props.chat}>
        {(open) => (
          <Show when={open().state()}>
            {(state) => <PermissionsDialog chat={open()} state={state()} onClose={props.onClose} />}
          </Show>
        )}
      </Match>
      <Match when={props.shown?.openPullRequest && props.chat} keyed>
        {(chat) => (
          <PullRequestDialog
            chat={chat}
            title={props.shown?.openPullRequest?.title}
            onClose={props.onClose}
          />
        )}
      </Match>
      <Match when={props.shown?.pick} keyed>
        {(pick) => {
          const name = pick.command ?? props.shown?.name ?? ''
          return (
            <Show
              when={!pick.several}
              fallback={
                <PickSeveral
                  pick={pick}
                  run={(argument) => props.run(name, argument)}
                  onClose={props.onClose}
                />
              }
            >
              <Picker
                label={pick.title}
                about={pick.about}
                choices={pick.options.map(({ label, argument }) => ({
                  label,
                  choose: () => props.run(name, argument),
                }))}
                onClose={props.onClose}
              />
            </Show>
          )
        }}
      </Match>
    </Switch>
  )
}
