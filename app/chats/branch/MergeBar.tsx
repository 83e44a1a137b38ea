import { createSignal, For, Match, Show, Switch } from 'solid-js'
import { runningChecks } from '#core/worktrees/steps'
import { lossOf } from '#core/worktrees/words'
import type { WorktreeReview } from '#core/protocol/worktree-calls'
import { visible } from '#core/text/visible'
import { Banner, ProblemBanner } from '../../ui/Banner'
import { Button } from '../../ui/Button'
import { focusSoon } from '../../ui/keep-focus'
import { isEnter } from '../../ui/shortcuts'
import type { Branch } from './branch'

/** The ways to be done with a branch, and what the bridge asks or refuses on the way. */
export function MergeBar(props: { branch: Branch; review: WorktreeReview }) {
  const { branch } = props
  const { chat } = branch
  const [isDiscarding, setDiscarding] = createSignal(false)
  const [typed, setTyped] = createSignal<string>()
  const [chosen, setRemoves] = createSignal<boolean>()
  const drafted = chat.query('chat.worktreeMessage', () => {
    const { isDirty, before, after } = props.review
    return isDirty && !chat.isResponding() && !!branch.standing() && { before, after }
  })
  let mergeButton: HTMLButtonElement | undefined
  const message = () => typed() ?? (drafted.loading() ? '' : (drafted.value() ?? ''))
  const removes = () => chosen() ?? props.review.unkept.length === 0
  const loss = () => visible(lossOf(props.review))
  const decide = (name: string, decision: object) =>
    branch.run(name, JSON.stringify({ seen: props.review.after, ...decision }))
  const merge = () =>
    decide('worktree-merge', { message: message(), removing: removes() ? props.review.unkept : undefined })

  return (
    <footer class="merge-bar stack">
      <ProblemBanner text={branch.problem()} />
      <Show when={chat.state()?.working}>
        {(working) => (
          <div class="row">
            <p class="muted">{working()}…</p>
            <Show when={working() === runningChecks}>
              <Button onClick={() => branch.run('worktree-check', 'stop')}>Stop the checks</Button>
            </Show>
          </div>
        )}
      </Show>
      <Switch>
        <Match when={chat.isResponding()}>
          <p class="muted">The agent is still working. Wait for it, or stop it, to merge or discard.</p>
        </Match>
        <Match when={branch.question()} keyed>
          {({ title, command, options }) => (
            <Banner tone="warning" inset>
              <p>{visible(title)}</p>
              <Button ref={focusSoon} onClick={branch.dropQuestion}>
                Cancel
              </Button>
              <For each={options}>
                {({ label, argument }) => (
                  <Button
                    variant={command === 'worktree-merge' ? 'danger' : 'plain'}
                    onClick={() => branch.run(command, argument)}
                  >
                    {label}
                  </Button>
                )}
              </For>
            </Banner>
          )}
        </Match>
        <Match when={isDiscarding()}>
          <Banner tone="warning" inset>
            <p>Its commits and uncommitted work can be restored later. {loss()}</p>
            <Button ref={focusSoon} onClick={() => setDiscarding(false)}>
              Keep it
            </Button>
            <Button
              variant="danger"
              onClick={() => decide('worktree-discard', { removing: props.review.unkept })}
            >
              Discard the worktree
            </Button>
          </Banner>
        </Match>
        <Match when>
          <div class="row wrap">
            <Show when={props.review.isDirty} fallback={<span class="grow" />}>
              <textarea
                aria-label="Commit message"
                rows={Math.min(4, message().split('\n').length)}
                placeholder={drafted.loading() ? 'Drafting a commit message…' : 'Commit message'}
                value={message()}
                onInput={(event) => setTyped(event.currentTarget.value)}
                onKeyDown={(event) => {
                  if (!isEnter(event)) return
                  event.preventDefault()
                  mergeButton?.click()
                }}
              />
            </Show>
            <label class="row">
              <input
                type="checkbox"
                checked={removes()}
                onChange={(event) => setRemoves(event.currentTarget.checked)}
              />
              Remove the worktree after merging
            </label>
            <Button onClick={() => setDiscarding(true)}>Discard…</Button>
            <Button disabled={props.review.files.length === 0} onClick={() => branch.run('pull-request')}>
              Pull request…
            </Button>
            <Button
              ref={(button) => (mergeButton = button)}
              variant="primary"
              disabled={
                (props.review.commits === 0 && !props.review.isDirty) || !!branch.standing()?.conflicts.length
              }
              onClick={merge}
            >
              {props.review.isDirty ? 'Commit and merge' : 'Merge'}
            </Button>
          </div>
          <Show when={removes() && loss()}>
            <p class="muted small">{loss()}</p>
          </Show>
        </Match>
      </Switch>
    </footer>
  )
}
