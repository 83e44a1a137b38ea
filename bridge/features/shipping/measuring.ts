import type { CheckState } from '#core/protocol/shipping-calls'
import { isOpenRequest, worstOf } from '#core/worktrees/work'
import type { StoredChat } from '../../chats/storage/stored-chat'
import { headOf } from '../../git/calls/head'
import { refOf, repositoryOf, type Repository } from '../../git/worktrees/repository'
import { branchOf, type WithBranches } from './branches'
import { branchChangesOf, containsWork, judge, refsStamp, type BranchChanges } from './changes'
import type { Branch } from './stored'

const mostPaths = 1000

/** Brings what is stored of a chat's branch up to date with git. */
export function measure(needs: WithBranches, stored: StoredChat): Promise<void> {
  const { branches } = needs
  return branches.inOrder(async () => {
    const branch = branchOf(stored)
    if (!branch) return
    const repository = await repositoryOf(needs, stored.data.projectId)
    const worktree = { path: branches.treeOf(stored), branch: branch.name, isMain: false, isLocked: false }
    const base = branch.work.base ?? (await repository.baseOf(worktree))
    // The stamp is stored before git is read. A ref that moves meanwhile is then measured again, and a failure is not
    // retried at every sweep.
    const stampNow = () => refsStamp(repository.root, { ...branch, work: { ...branch.work, base } })
    const stamp = stampNow()
    branches.change(stored, { stamp }, { base })

    const baseRefs = await existing(repository, [branch.remoteBase, refOf(base)])
    const isCheckedOut = headOf(worktree.path) === refOf(branch.name)
    const now =
      isCheckedOut && baseRefs[0] ? await branchChangesOf({ repository, worktree }, baseRefs[0]) : undefined
    const isNew = now && now.files.length > 0 && now.after !== branch.seen?.after
    if (branch.work.merge && !isNew) return
    const seen = now?.files.length ? { before: now.before, head: now.head, after: now.after } : branch.seen
    const merge = seen && (await mergeOf(repository, baseRefs, seen))
    // If a ref has moved, what was read is of two moments, and could pass the base's changes off as merged work.
    if (branchOf(stored)?.name !== branch.name || stampNow() !== stamp) return

    if (now && (now.files.length > 0 || !merge)) {
      const work = {
        ...sizeOf(now),
        checks: await checksOf(needs, stored, branch, now).catch(() => 'pending' as const),
        merge,
      }
      const paths = now.files.slice(0, mostPaths).map(({ path }) => path)
      const isUnpushed = await isAhead(repository, branch, now)
      // It may have been merged, here or on the forge, while git was being read.
      const reported = branchOf(stored)?.work.merge
      if (reported?.commit !== branch.work.merge?.commit) work.merge = reported
      branches.change(
        stored,
        { seen: now.files.length > 0 ? seen : undefined, paths },
        { ...work, isUnpushed },
      )
    } else if (merge) branches.change(stored, {}, { merge })
    else if (!isOpenRequest(branch.work.pullRequest) && !(await repository.commitOf(refOf(branch.name))))
      branches.drop(stored)
  })
}

async function existing(repository: Repository, refs: (string | undefined)[]): Promise<string[]> {
  const found = await Promise.all(
    refs.map(async (ref) => (ref && (await repository.commitOf(ref)) ? ref : [])),
  )
  return found.flat()
}

async function mergeOf(repository: Repository, refs: string[], seen: NonNullable<Branch['seen']>) {
  for (const ref of refs) {
    const commit = await repository.commitOf(ref)
    // Git prunes the tree of uncommitted work after some weeks.
    if (
      commit &&
      commit !== seen.before &&
      (await containsWork(repository.git, commit, seen).catch(() => false))
    )
      return { commit, at: Date.now() }
  }
  return undefined
}

/** Whether there is work left to push. The remote ref is read too, in case of a push from a terminal. */
async function isAhead({ git }: Repository, { pushed }: Branch, { after }: BranchChanges): Promise<boolean> {
  if (!pushed || pushed.tree === after) return false
  return (await git.idOf(`${pushed.ref}^{tree}`)) !== after
}

function sizeOf({ files }: BranchChanges) {
  const sum = (side: 'added' | 'removed') => files.reduce((all, { lines }) => all + (lines?.[side] ?? 0), 0)
  return { files: files.length, added: sum('added'), removed: sum('removed') }
}

async function checksOf(needs: WithBranches, stored: StoredChat, earlier: Branch, now: BranchChanges) {
  const { rules, violations, checks } = await judge(needs, stored.data.projectId, now)
  const states = checks.map(({ outcome }): CheckState =>
    outcome === 'passed' || outcome === 'failed' ? outcome : 'pending',
  )
  if (rules > 0) states.push(violations.length > 0 ? 'failed' : 'passed')
  const worst = worstOf(states)
  // Results of checks are lost at a restart, so the stored one stands while the files are the same.
  return worst === 'pending' && now.after === earlier.seen?.after ? (earlier.work.checks ?? worst) : worst
}
