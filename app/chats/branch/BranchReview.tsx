import './BranchReview.css'
import RefreshCw from 'virtual:icons/refresh-cw'
import { createEffect, createMemo, createSignal, Show } from 'solid-js'
import { Dialog } from '../../ui/Dialog'
import { IconButton } from '../../ui/Button'
import type { ChatWithRunner } from '../command-runner'
import { createBranch } from './branch'
import { BranchDiff } from './BranchDiff'
import { BranchFiles } from './BranchFiles'
import { MergeBar } from './MergeBar'
import { Standing } from './Standing'

/** All that the chat's worktree has changed, what speaks against it, and the next steps. */
export default function BranchReview(props: { chat: ChatWithRunner; onClose: () => void }) {
  const branch = createBranch(props.chat)
  const [chosen, choose] = createSignal<string>()
  const files = () => branch.review()?.files ?? []
  const file = createMemo(() => files().find(({ path }) => path === chosen()) ?? files()[0])
  // It was merged and removed, or discarded.
  createEffect(() => props.chat.isLive() && !props.chat.state()?.inWorktree && props.onClose())

  return (
    <Dialog
      title={branch.review() ? `${branch.review()?.name} → ${branch.review()?.base}` : 'Branch'}
      shape="full"
      actions={<IconButton label="Look again" icon={RefreshCw} onClick={branch.look} />}
      onClose={props.onClose}
    >
      <Show
        when={branch.review()}
        fallback={<p class="branch-note muted">{branch.problem() ?? 'Comparing…'}</p>}
      >
        {(review) => (
          <>
            <div class="branch-review">
              <BranchFiles branch={branch} review={review()} chosen={file()?.path} onChoose={choose} />
              <Show
                when={file()?.path}
                keyed
                fallback={<p class="branch-note muted">No file differs from {review().base}.</p>}
              >
                <Show when={file()}>
                  {(shown) => <BranchDiff branch={branch} review={review()} file={shown()} />}
                </Show>
              </Show>
              <Standing branch={branch} review={review()} onChoose={choose} />
            </div>
            <MergeBar branch={branch} review={review()} />
          </>
        )}
      </Show>
    </Dialog>
  )
}
