import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { z } from 'zod'
import { Environments, type Environment } from '../../projects/environments'
import { realPath } from '../../base/paths'
import { StoredFile } from '../../base/stored-file'
import { mendWorktreeLinks } from '../../projects/moved-worktrees'
import { Projects } from '../../projects/projects'
import { Git, pathFrom, withGitSettings } from '../git'

export interface Worktree {
  path: string
  /** Absent when its HEAD is detached. */
  branch?: string
  isMain: boolean
  isLocked: boolean
}

/** A worktree other than the project's own tree, with its repository. */
export interface Opened {
  repository: Repository
  worktree: Worktree
}

export const nameOf = ({ branch, path }: Worktree) => branch ?? basename(path)
/** In full, so that no name is taken for an option, a tag or a file. */
export const refOf = (branch: string) => `refs/heads/${branch}`
/** Some disks take no notice of letter case. */
const folderKey = (path: string) => basename(path).toLowerCase()
const baseKey = (branch: string) => `branch.${branch}.vibeward-base`

export const gitFolderOf = (git: Git) => pathFrom(git, '--absolute-git-dir')

/** Throws unless the project is trusted and is a repository. */
export async function repositoryOf(
  { projects, environments }: { projects: Projects; environments: Environments },
  projectId: string,
): Promise<Repository> {
  const { name, path, isRepository } = projects.trusted(projectId)
  if (!isRepository)
    throw new Error(`Worktrees need git, and ${name} is no repository. Run "git init" in it, and commit.`)
  mendWorktreeLinks(path)
  return new Repository(path, await environments.of(path))
}

/** A trusted project's repository, with its worktrees and branches. */
export class Repository {
  readonly git: Git
  #usedFolders: Promise<StoredFile<string[]>> | undefined

  constructor(
    readonly root: string,
    readonly environment: Environment,
  ) {
    this.git = this.in(root)
  }

  in(folder: string, variables: Environment = {}): Git {
    return new Git(folder, { ...this.environment, ...variables })
  }

  /** The project's own tree first. One whose folder is gone is left out. */
  async worktrees(): Promise<Worktree[]> {
    const all = (await this.#registered()).filter(({ path }) => existsSync(join(path, '.git')))
    return all.sort((a, b) => Number(b.isMain) - Number(a.isMain))
  }

  async commitOf(ref: string): Promise<string | undefined> {
    const listed = await this.git.text(['show-ref', '--verify', '--hash', '--', ref], { okCodes: [128] })
    return listed.trim() || undefined
  }

  /** Only a branch that was made here has one. */
  async recordedBase(branch: string | undefined): Promise<string | undefined> {
    if (branch === undefined) return undefined
    return (
      (await this.git.text(['config', '--local', '--get', baseKey(branch)], { okCodes: [1] })).trim() ||
      undefined
    )
  }

  async recordBase(branch: string, base: string): Promise<void> {
    await this.git.text(['config', '--local', baseKey(branch), base])
  }

  /** The branch that it started from if that is known and still there, else the project's. */
  async baseOf({ branch }: Worktree): Promise<string> {
    const recorded = await this.recordedBase(branch)
    return recorded && (await this.commitOf(refOf(recorded))) ? recorded : this.#currentBranch()
  }

  /** A new branch from the project's last commit. With no name, one is made up. */
  async create(typed: string, parent: string): Promise<Worktree> {
    const branch = typed.trim().replace(/\s+/g, '-') || `chat-${randomBytes(3).toString('hex')}`
    const [base] = await Promise.all([this.#currentBranch(), this.#refuseBadName(branch), this.#used()])
    const [start, taken] = await Promise.all([this.commitOf(refOf(base)), this.commitOf(refOf(branch))])
    if (!start)
      throw new Error('A worktree starts from a commit, and there is none yet. Commit something first.')
    if (taken)
      throw new Error(`There is a branch named ${branch} already. Attach to it, or choose another name.`)
    const worktree = await this.add(branch, await this.unusedFolder(parent, branch), start)
    await this.recordBase(branch, base)
    return worktree
  }

  /** Checks a branch out in a folder of its own. With `start`, the branch is made there first. */
  async add(branch: string, path: string, start?: string): Promise<Worktree> {
    await this.#refuseBadName(branch)
    // Git still counts a folder that was deleted by hand. One elsewhere may only be moved or unmounted.
    for (const old of await this.#registered()) {
      const isInTheWay = old.path === path || (old.branch === branch && dirname(old.path) === dirname(path))
      if (isInTheWay && !existsSync(old.path)) await this.git.text(['worktree', 'remove', '--', old.path])
    }
    const what = start ? ['--no-track', '-b', branch, '--', path, start] : ['--', path, branch]
    const isNewBranch = start !== undefined && !(await this.commitOf(refOf(branch)))
    try {
      // One worker for each core.
      const environment = withGitSettings(this.environment, { 'checkout.workers': '0' })
      await this.git.text(['worktree', 'add', '--quiet', ...what], { environment })
    } catch (error) {
      // Git removes the folder, but not the branch that it made first.
      if (isNewBranch) await this.git.text(['branch', '--quiet', '-D', '--', branch], { okCodes: [1] })
      throw error
    }
    await this.#markUsed(path)
    return { path, branch, isMain: false, isLocked: false }
  }

  /** With all that is in it. The caller has seen to what would be lost. */
  async removeFolder({ path }: Worktree): Promise<void> {
    await this.#markUsed(path)
    await this.git.text(['worktree', 'remove', '--force', '--', path])
  }

  /**
   * A folder name that no worktree has ever had. Chats name a worktree by its folder, so an old chat would otherwise
   * write and revert in a new worktree. It is one level deep, and safe to use unquoted in a command.
   */
  async unusedFolder(parent: string, branch: string): Promise<string> {
    const stem = branch.replace(/[^\p{L}\p{N}._-]+/gu, '-').replace(/^[-.]+|-+$/g, '') || 'worktree'
    const used = new Set((await this.#used()).data)
    for (let count = 1; ; count++) {
      const path = join(parent, count === 1 ? stem : `${stem}-${count}`)
      if (!used.has(folderKey(path)) && !existsSync(path)) return path
    }
  }

  /** `name`, or the first of `name-2`, `name-3`… that no branch has. */
  async freeBranch(name: string): Promise<string> {
    for (let count = 1; ; count++) {
      const branch = count === 1 ? name : `${name}-${count}`
      if (!(await this.commitOf(refOf(branch)))) return branch
    }
  }

  /** In the git folder, where the list moves with the project and outlives `git clean`. */
  #used(): Promise<StoredFile<string[]>> {
    return (this.#usedFolders ??= pathFrom(this.git, '--git-common-dir').then(
      (folder) => new StoredFile(join(folder, 'vibeward-worktree-folders.json'), 1, z.array(z.string()), []),
    ))
  }

  async #markUsed(path: string): Promise<void> {
    const used = await this.#used()
    if (!used.data.includes(folderKey(path))) used.write([...used.data, folderKey(path)])
  }

  async #registered(): Promise<Worktree[]> {
    const blocks = (await this.git.text(['worktree', 'list', '--porcelain'])).split('\n\n')
    return blocks.flatMap((block) => {
      const path = block && realPath(/^worktree (.*)/.exec(block)?.[1] ?? '')
      if (!path) return []
      const branch = /^branch refs\/heads\/(.*)/m.exec(block)?.[1]
      return { path, branch, isMain: path === this.root, isLocked: /^locked/m.test(block) }
    })
  }

  async #currentBranch(): Promise<string> {
    const ref = (await this.git.text(['symbolic-ref', '--quiet', 'HEAD'], { okCodes: [1] })).trim()
    if (!ref)
      throw new Error('The project is on no branch, so a worktree has no base. Check a branch out first.')
    return ref.slice(refOf('').length)
  }

  async #refuseBadName(branch: string): Promise<void> {
    const isValid =
      !/^(-|refs\/|@$|HEAD$)|\0/.test(branch) &&
      Buffer.byteLength(branch) <= 200 &&
      (await this.git.text(['check-ref-format', '--normalize', refOf(branch)], { okCodes: [1] })) ===
        `${refOf(branch)}\n`
    if (!isValid)
      throw new Error(
        `"${branch.slice(0, 80)}" cannot be a branch's name. Use up to 200 letters, digits, - and /, as in fix-login.`,
      )
  }
}
