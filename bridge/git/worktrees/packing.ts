import { existsSync } from 'node:fs'
import type { Git } from '../git'
import { discarded, discardedRefs, keepWork } from './removal'
import { nameOf, refOf, type Opened, type Repository } from './repository'
import { keepCommits, moduleOf, type Submodule } from './submodules'

// Packs a worktree for a backup: the same commits that discarding it would keep, as git packs of all that no remote
// has.

export interface PackedCommit {
  commit: string
  pack: Buffer
  /** Absent for the worktree itself, which comes last. */
  submodule?: Submodule
}

export async function packWorktree(opened: Opened): Promise<PackedCommit[]> {
  const { repository, worktree } = opened
  const kept = await keepWork(opened)
  const packed: PackedCommit[] = []
  for (const { commit, ...submodule } of kept.submodules) {
    const module = await moduleOf(repository, repository.root, submodule)
    packed.push({ commit, submodule, pack: await packOf(module, commit, []) })
  }
  const base = await repository.commitOf(refOf(kept.base ?? nameOf(worktree)))
  return [
    ...packed,
    { commit: kept.commit, pack: await packOf(repository.git, kept.commit, base ? [base] : []) },
  ]
}

/** With no remote, the repository is the only copy of its history, and `otherwise` says where that ends. */
async function packOf(git: Git, commit: string, otherwise: string[]): Promise<Buffer> {
  const pushed = (await git.text(['rev-parse', '--remotes'])).split('\n').filter(Boolean)
  const known = (pushed.length > 0 ? pushed : otherwise).map((id) => `^${id}`)
  return git.bytes(['pack-objects', '--quiet', '--revs', '--stdout'], {
    input: `${[commit, ...known].join('\n')}\n`,
  })
}

/** Lists it as discarded at that time. False if the repository has that work already. */
export async function unpackWorktree(
  repository: Repository,
  { name, at, packed }: { name: string; at: number; packed: PackedCommit[] },
): Promise<boolean> {
  const ref = `${discardedRefs}${at}`
  if ((await discarded(repository)).some((each) => each.ref === ref)) return false
  for (const { commit, pack, submodule } of packed) {
    const git = submodule ? await moduleOf(repository, repository.root, submodule) : repository.git
    if (!existsSync(git.folder))
      throw new Error('Run "git submodule update --init --recursive", then restore again.')
    await git.text(['index-pack', '--stdin'], { input: pack })
    await git.text(['rev-list', '--quiet', '--objects', commit, '--not', '--all']).catch(() => {
      throw new Error('The repository lacks commits that it builds on. Fetch them, then restore again.')
    })
    if (submodule) await keepCommits(git, git.folder, [commit])
  }
  const commit = packed.at(-1)?.commit
  if (!commit || (await isStillThere(repository, name, packed))) return false
  await repository.git.text(['update-ref', ref, commit, ''])
  return true
}

async function isStillThere(repository: Repository, name: string, packed: PackedCommit[]): Promise<boolean> {
  const worktree = (await repository.worktrees()).find((each) => !each.isMain && nameOf(each) === name)
  if (!worktree) return false
  const now = await keepWork({ repository, worktree })
  for (const { commit, submodule } of packed) {
    const git = submodule ? await moduleOf(repository, repository.root, submodule) : repository.git
    const current = submodule
      ? now.submodules.find(({ path }) => path === submodule.path)?.commit
      : now.commit
    const stateOf = (id: string) => git.text(['rev-parse', `${id}^{tree}`, `${id}^`])
    if (!current || (await stateOf(current)) !== (await stateOf(commit))) return false
  }
  return true
}
