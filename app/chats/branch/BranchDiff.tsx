import X from 'virtual:icons/x'
import { createMemo, For, Show } from 'solid-js'
import { anchorOf, isOnLine, type BranchComment } from '#core/chat/diffs/branch-comments'
import { diffLinesOf, type DiffLine } from '#core/chat/diffs/diff-lines'
import type { WorktreeReview } from '#core/protocol/worktree-calls'
import { visible } from '#core/text/visible'
import { Badge } from '../../ui/Badge'
import { IconButton } from '../../ui/Button'
import { DiffView } from '../../ui/DiffView'
import { FileLine } from '../changes/ChangedFiles'
import { createCommentDraft, isSameLine } from '../changes/comment-draft'
import { CommentForm } from '../changes/CommentForm'
import type { Branch } from './branch'

/** One file of the branch, with the comments and violations under their lines. */
export function BranchDiff(props: {
  branch: Branch
  review: WorktreeReview
  file: WorktreeReview['files'][number]
}) {
  const { branch } = props
  const { path, from } = props.file
  const typing = createCommentDraft(`${branch.chat.id}.branch.${path}`)
  const loaded = branch.chat.query('chat.worktreeDiff', () => ({
    before: props.review.before,
    after: props.review.after,
    path,
    from,
  }))
  const diff = createMemo(() => loaded.value() ?? '')
  const lines = createMemo(() => diffLinesOf(diff()))
  const comments = createMemo(() => branch.comments().filter(({ file }) => file === path))
  const violations = createMemo(
    () => branch.standing()?.violations.filter((each) => each.path === path) ?? [],
  )
  const unplaced = () => comments().filter((comment) => !lines().some((line) => isOnLine(comment, line)))
  // By number, so that the form stays when the diff is loaded again.
  const isPicked = (line: DiffLine) => {
    const chosen = typing.lines()
    if (!chosen) return false
    return anchorOf(chosen).line === undefined
      ? isSameLine(chosen.at(-1), line)
      : isOnLine(anchorOf(chosen), line)
  }

  async function addComment(): Promise<void> {
    if (typing.text().trim() === '') return
    const argument = JSON.stringify({ file: path, lines: typing.lines(), text: typing.text() })
    await branch.chat.command('worktree-comment', argument)
    typing.close()
  }

  const shownComment = (comment: BranchComment, place = '') => (
    <div class="diff-comment row">
      <p class="grow plain-text">
        <span class="muted small">
          {comment.by ?? 'You'}
          {place}
        </span>{' '}
        {visible(comment.text)}
      </p>
      <IconButton
        label="Remove the comment"
        icon={X}
        onClick={() => branch.chat.command('worktree-uncomment', comment.id)}
      />
    </div>
  )

  return (
    <section class="branch-diff" aria-label={path}>
      <header class="row">
        <FileLine path={path} file={props.file}>
          <Show when={props.file.uncommitted}>
            <Badge tone="warning">uncommitted</Badge>
          </Show>
        </FileLine>
      </header>
      <Show when={loaded.problem()}>
        <p class="branch-note muted">{loaded.problem()}</p>
      </Show>
      <For each={loaded.loading() ? [] : unplaced()}>
        {(comment) => shownComment(comment, comment.line ? `, on line ${comment.line}` : '')}
      </For>
      <DiffView
        diff={diff()}
        onPick={(chosen) => typing.open(chosen)}
        below={(line) => (
          <>
            <For each={violations().filter((each) => isOnLine(each, line))}>
              {({ rule, message }) => (
                <p class="diff-comment violation">
                  <strong>{rule}</strong> {message}
                </p>
              )}
            </For>
            <For each={comments().filter((comment) => isOnLine(comment, line))}>
              {(comment) => shownComment(comment)}
            </For>
            <Show when={isPicked(line)}>
              <CommentForm draft={typing} onSubmit={addComment} />
            </Show>
          </>
        )}
      />
      <p class="branch-note muted small">
        Click a line number or press <kbd class="keycap">C</kbd> to comment.
      </p>
    </section>
  )
}
