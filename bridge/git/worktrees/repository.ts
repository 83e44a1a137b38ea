import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Environment } from '../../projects/environments'
import { realPath } from '../../base/paths'
import { Git } from '../git'

export interface Worktree {
  path: string
  /** Absent when its HEAD is detached. */
  branch?: string
  isMain: boolean
  isLocked: boolean
}

export const nameOf = ({ branch, path }: Worktree) => branch ?? basename(path)
/** In full, so that no name is taken for an option, a tag or a file. */
export const refOf = (branch: string) => `refs/heads/${branch}`
const baseKey = (branch: string) => `branch.${branch}.vibeward-base`

/** A trusted project's repository, with its worktrees and branches. */
export class Repository {
  readonly git: Git

  constructor(
    readonly root: string,
    readonly environment: Environment,
  ) {
    this.git = this.in(root)
  }

  in(folder: string): Git {
    return new Git(folder, this.environment)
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
    await this.#refuseBadName(branch)
    const base = await this.#currentBranch()
    const [start, taken] = await Promise.all([this.commitOf(refOf(base)), this.commitOf(refOf(branch))])
    if (!start)
      throw new Error('A worktree starts from a commit, and there is none yet. Commit something first.')
    if (taken)
      throw new Error(`There is a branch named ${branch} already. Attach to it, or choose another name.`)
    const worktree = await this.add(branch, freeFolder(parent, branch), start)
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
    await this.git.text(['worktree', 'add', '--quiet', ...what])
    return { path, branch, isMain: false, isLocked: false }
  }

  /** `name`, or the first of `name-2`, `name-3`… that no branch has. */
  async freeBranch(name: string): Promise<string> {
    for (let count = 1; ; count++) {
      const branch = count === 1 ? name : `${name}-${count}`
      if (!(await this.commitOf(refOf(branch)))) return branch
    }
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

/** One level deep, and made of signs that are safe in the commands that an agent will write with it. */
export function freeFolder(parent: string, branch: string): string {
  const name = branch.replace(/[^\p{L}\p{N}._-]+/gu, '-').replace(/^[-.]+|-+$/g, '') || 'worktree'
  for (let count = 1; ; count++) {
    const path = join(parent, count === 1 ? name : `${name}-${count}`)
    if (!existsSync(path)) return path
  }
}
