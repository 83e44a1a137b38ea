import './WorktreeDialog.css'
import { createResource, createSignal, For, Match, Show, Switch } from 'solid-js'
import { contentsOf, lossOf } from '#core/worktrees/words'
import { messageOf } from '#core/text/message-of'
import type { WorktreeReview } from '#core/protocol/worktree-calls'
import { visible } from '#core/text/visible'
import { Badge } from '../../ui/Badge'
import { Banner } from '../../ui/Banner'
import { Button } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { Disclosure } from '../../ui/Disclosure'
import { isEnter } from '../../ui/shortcuts'
import { FileLine, LoadedDiff } from './ChangedFiles'
import type { OpenChat } from '../open-chat'

interface WorktreeDialogProps {
  chat: OpenChat
  run: (name: string, argument: string) => Promise<void>
  onClose: () => void
}

const listedAtFirst = 200
const mostUnfolded = 10

/** All that the chat's worktree has changed, and the ways to be done with it. */
export function WorktreeDialog(props: WorktreeDialogProps) {
  const [review, { refetch }] = createResource(
    () => props.chat.isLive() && (props.chat.isResponding() ? 'responding' : 'idle'),
    () => props.chat.call('chat.worktree', {}),
  )
  const known = () => (review.state === 'ready' || review.state === 'refreshing' ? review.latest : undefined)
  const [problem, setProblem] = createSignal<string>()

  async function decide(name: string, decision: object): Promise<void> {
    setProblem()
    await props.run(name, JSON.stringify({ seen: known()?.after, ...decision })).catch((error: unknown) => {
      setProblem(messageOf(error))
      void refetch()
    })
  }

  return (
    <Dialog
      title={known() ? `${known()?.name} → ${known()?.base}` : 'Worktree'}
      shape="wide"
      onClose={props.onClose}
    >
      <Show
        when={known()}
        fallback={<p class="muted">{review.error ? messageOf(review.error) : 'Comparing…'}</p>}
      >
        {(now) => (
          <>
            <Files chat={props.chat} review={now()} />
            <Show when={problem()}>
              <Banner tone="danger" inset>
                <p role="alert" class="worktree-problem">
                  {problem()}
                </p>
              </Banner>
            </Show>
            <Actions review={now()} isBlocked={props.chat.isResponding()} decide={decide} />
          </>
        )}
      </Show>
    </Dialog>
  )
}

function Files(props: { chat: OpenChat; review: WorktreeReview }) {
  const [limit, setLimit] = createSignal(listedAtFirst)
  const diffOf = ({ path, from }: { path: string; from?: string }) =>
    props.chat.call('chat.worktreeDiff', {
      before: props.review.before,
      after: props.review.after,
      path,
      from,
    })
  return (
    <section class="changed-files worktree-files" aria-label="Changes">
      <h3>{contentsOf(props.review)}</h3>
      <For each={props.review.files.slice(0, limit())}>
        {(file) => (
          <Disclosure
            startsOpen={props.review.files.length <= mostUnfolded && file.change !== 'deleted'}
            summary={
              <FileLine path={file.path} file={file}>
                <Show when={file.uncommitted}>
                  <Badge tone="warning">uncommitted</Badge>
                </Show>
              </FileLine>
            }
          >
            <LoadedDiff load={() => diffOf(file)} />
          </Disclosure>
        )}
      </For>
      <Show when={props.review.files.length > limit()}>
        <Button variant="quiet" onClick={() => setLimit(limit() * 4)}>
          Show more
        </Button>
      </Show>
    </section>
  )
}

interface ActionsProps {
  review: WorktreeReview
  isBlocked: boolean
  decide: (name: string, decision: object) => Promise<void>
}

function Actions(props: ActionsProps) {
  const [isDiscarding, setDiscarding] = createSignal(false)
  const [message, setMessage] = createSignal('')
  const [chosen, setRemoves] = createSignal<boolean>()
  let mergeButton: HTMLButtonElement | undefined
  const removes = () => chosen() ?? props.review.unkept.length === 0
  const loss = () => visible(lossOf(props.review))
  const merge = () =>
    props.decide('worktree-merge', {
      message: message(),
      removing: removes() ? props.review.unkept : undefined,
    })

  return (
    <Switch>
      <Match when={props.isBlocked}>
        <p class="muted">The agent is still working. Wait for it, or stop it, to merge or discard.</p>
      </Match>
      <Match when={isDiscarding()}>
        <Banner tone="warning" inset>
          <p>Its commits and uncommitted work can be restored later. {loss()}</p>
          <Button ref={(button) => queueMicrotask(() => button.focus())} onClick={() => setDiscarding(false)}>
            Keep it
          </Button>
          <Button
            variant="danger"
            onClick={() => props.decide('worktree-discard', { removing: props.review.unkept })}
          >
            Discard the worktree
          </Button>
        </Banner>
      </Match>
      <Match when>
        <div class="stack worktree-actions">
          <Show when={props.review.isDirty}>
            <input
              aria-label="Commit message"
              placeholder="Commit message for the uncommitted work"
              value={message()}
              onInput={(event) => setMessage(event.currentTarget.value)}
              onKeyDown={(event) => isEnter(event) && mergeButton?.click()}
            />
          </Show>
          <div class="row wrap">
            <label class="row">
              <input
                type="checkbox"
                checked={removes()}
                onChange={(event) => setRemoves(event.currentTarget.checked)}
              />
              Remove the worktree after merging
            </label>
            <span class="grow" />
            <Button onClick={() => setDiscarding(true)}>Discard…</Button>
            <Button
              ref={(button) => (mergeButton = button)}
              variant="primary"
              disabled={props.review.commits === 0 && !props.review.isDirty}
              onClick={merge}
            >
              {props.review.isDirty ? 'Commit and merge' : 'Merge'}
            </Button>
          </div>
          <Show when={removes() && loss()}>
            <p class="muted small">{loss()}</p>
          </Show>
        </div>
      </Match>
    </Switch>
  )
}
