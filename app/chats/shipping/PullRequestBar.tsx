import RefreshCw from 'virtual:icons/refresh-cw'
import { Index, Show } from 'solid-js'
import type { ChatState } from '#core/protocol/chat-calls'
import { isOpenRequest, requestFacts, requestSteps } from '#core/worktrees/work'
import { Button, IconButton } from '../../ui/Button'
import type { CommandRunner } from '../command-runner'
import { Facts } from './WorkLine'

/** How the chat's pull request stands, and the next steps. */
export function PullRequestBar(props: { state: ChatState; runner: CommandRunner }) {
  const request = () => props.state.work?.pullRequest
  const link = () => (props.state.work?.merge ? undefined : props.state.work?.link)
  const steps = () => (props.state.work ? requestSteps(props.state.work) : [])
  return (
    <Show when={link() ?? request()?.url}>
      {(address) => (
        <section class="pull-request row wrap" aria-label="Pull request">
          <span class="work-line grow">
            <a href={address()} target="_blank" rel="noreferrer">
              {link() ? 'Open the pull request in your browser' : 'Pull request'}
            </a>{' '}
            <Show when={!link() && request()}>{(known) => <Facts facts={requestFacts(known())} />}</Show>
            <Show when={request()?.problem}>
              <span class="muted small">This may be out of date. {request()?.problem}</span>
            </Show>
          </span>
          <Index each={steps()}>
            {(step) => (
              <Button
                disabled={props.state.status === 'responding'}
                onClick={() => props.runner.run(step().command)}
              >
                {step().label}
              </Button>
            )}
          </Index>
          <Show when={request() && (isOpenRequest(request()) || !props.state.work?.merge)}>
            <IconButton
              label="Ask GitHub again"
              icon={RefreshCw}
              onClick={() => props.runner.run('pull-request-status')}
            />
          </Show>
        </section>
      )}
    </Show>
  )
}
