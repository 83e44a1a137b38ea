import { createMemo, Show } from 'solid-js'
import { VList, type VListHandle } from 'virtua/solid'
import { contentsOf } from '#core/worktrees/words'
import { groupBy } from '#core/map/group-by'
import type { WorktreeReview } from '#core/protocol/worktree-calls'
import { visible } from '#core/text/visible'
import { Badge } from '../../ui/Badge'
import { LineCounts } from '../changes/LineCounts'
import type { Branch } from './branch'

interface BranchFilesProps {
  branch: Branch
  review: WorktreeReview
  chosen: string | undefined
  onChoose: (path: string) => void
}

const steps: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }

export function BranchFiles(props: BranchFilesProps) {
  let list: VListHandle | undefined
  const comments = createMemo(() => groupBy(props.branch.comments(), ({ file }) => [file]))
  const faults = createMemo(() => {
    const { conflicts = [], violations = [] } = props.branch.standing() ?? {}
    return new Map([
      ...violations.map(({ path }) => [path, 'rule'] as const),
      ...conflicts.map((path) => [path, 'conflict'] as const),
    ])
  })
  const at = createMemo(() => props.review.files.findIndex(({ path }) => path === props.chosen))

  function onKeyDown(event: KeyboardEvent): void {
    const by = steps[event.key]
    const next = by && props.review.files[at() + by]
    if (!next) return
    event.preventDefault()
    props.onChoose(next.path)
    list?.scrollToIndex(at(), { align: 'nearest' })
  }

  return (
    <section class="branch-files" aria-label="Changes">
      <h3>{contentsOf(props.review)}</h3>
      <VList
        ref={(handle) => (list = handle)}
        data={props.review.files}
        itemSize={44}
        role="listbox"
        aria-label="Changed files"
        aria-activedescendant={at() < 0 ? undefined : `branch-file-${at()}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        {(file, index) => (
          <div
            id={`branch-file-${index()}`}
            role="option"
            aria-selected={file.path === props.chosen}
            title={file.path}
            onClick={() => props.onChoose(file.path)}
          >
            <span class="row">
              <span class="grow truncate">{visible(file.path.replace(/.*\//, ''))}</span>
              <Show when={faults().get(file.path)}>{(fault) => <Badge tone="danger">{fault()}</Badge>}</Show>
              <Show when={comments().get(file.path)}>
                {(own) => (
                  <Badge tone="accent" title="Comments">
                    {own().length}
                  </Badge>
                )}
              </Show>
            </span>
            <span class="row muted small">
              <span class="grow truncate">{visible(file.path.replace(/[^/]*$/, ''))}</span>
              {file.lines ? <LineCounts of={file.lines} /> : file.change}
            </span>
          </div>
        )}
      </VList>
    </section>
  )
}
