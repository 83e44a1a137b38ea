import { createHash } from 'node:crypto'
import { readdirSync, statSync } from 'node:fs'
import { copyFile, mkdir, rm, stat, utimes } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import type { ChangedFile } from '#core/protocol/chat-calls'
import type { Environment } from '../projects/environments'
import { Git, withGitSettings } from './git'

export interface TreeChange extends ChangedFile {
  /** The file's contents before and after, as git object ids. */
  blobs: string[]
}

const settings = { 'core.splitIndex': 'false', 'core.untrackedCache': 'true', 'core.safecrlf': 'false' }

/** Changes when an object or a pack comes or goes. */
const stampOf = (objects: string) =>
  readdirSync(objects)
    .map((name) => `${name} ${statSync(join(objects, name), { throwIfNoEntry: false })?.mtimeMs}`)
    .join()

const listing = ['-z', '-M', '--raw', '--numstat']
/** Reads what `listing` makes git print. */
function parseChanges(output: Buffer): TreeChange[] {
  const changes: TreeChange[] = []
  let at = 0
  const take = () => output.toString('utf8', at, (at = output.indexOf(0, at) + 1) - 1)
  while (output[at] === ':'.charCodeAt(0)) {
    const [oldMode, newMode, oldBlob = '', newBlob = '', status = ''] = take().slice(1).split(' ')
    const from = status.startsWith('R') ? take() : undefined
    const change = from ? 'renamed' : status === 'A' ? 'added' : status === 'D' ? 'deleted' : 'modified'
    const isFile = (mode: string | undefined) => mode !== '000000' && mode !== '160000'
    const blobs = [...(isFile(oldMode) ? [oldBlob] : []), ...(isFile(newMode) ? [newBlob] : [])]
    changes.push({ path: take(), from, change, blobs })
  }
  for (const change of changes) {
    const [added, removed] = take().split('\t')
    if (change.from) for (const _ of ['old name', 'new name']) take()
    if (added !== '-') change.lines = { added: Number(added), removed: Number(removed) }
  }
  return changes
}

/**
 * Snapshots of one working tree as git trees. The index and the new objects are our own,
 * in the data folder: nothing is ever written into the repository.
 */
export class Snapshots {
  readonly #folder: string
  readonly #leftOut: string[]
  #git: Promise<Git> | undefined
  /** The repository's objects, as they were when our index was copied. */
  #borrowed: { folder: string; stamp: string } | undefined
  #last: Promise<unknown> = Promise.resolve()
  /** What our index holds, while that is known. */
  #tree: string | undefined

  constructor(
    readonly root: string,
    scratchFolder: string,
    private readonly environment: Environment,
    { withVibing = false } = {},
  ) {
    this.#leftOut = withVibing ? [] : [':!.vibing']
    this.#folder = join(scratchFolder, createHash('sha256').update(root).digest('hex').slice(0, 16))
  }

  /** Gives the tree's id. Ignored files and, unless `withVibing`, `.vibing/` are left out. */
  take(): Promise<string> {
    return this.#withIndex(async () => {
      // Our index may name objects that the repository has since pruned, and git does not always notice.
      if (this.#borrowed && this.#borrowed.stamp !== stampOf(this.#borrowed.folder))
        this.#git = this.#tree = undefined
      const git = await this.git()
      await this.#add(git)
      return (this.#tree ??= (await git.text(['write-tree'])).trim())
    })
  }

  async changes(before: string, after: string): Promise<TreeChange[]> {
    if (before === after) return []
    const listed = await (await this.git()).bytes(['diff-tree', '-r', ...listing, before, after])
    return parseChanges(listed).filter(
      ({ path }) => this.#leftOut.length === 0 || !path.startsWith('.vibing/'),
    )
  }

  #withIndex<Result>(work: (git: Git) => Promise<Result>): Promise<Result> {
    const attempt = async () => work(await this.git())
    const done = this.#last.then(() =>
      attempt().catch(() => {
        this.#git = this.#tree = undefined
        return attempt()
      }),
    )
    this.#last = done.catch(() => {})
    return done
  }

  async #add(git: Git): Promise<void> {
    const known = this.#tree
    this.#tree = undefined
    // Exit 1 means that some file could not be read, or is ignored: the rest was added.
    const added = await git.text(['add', '-Av', '--ignore-errors', '--', '.', ...this.#leftOut], {
      okCodes: [1],
    })
    if (added === '') this.#tree = known
  }

  /** Sees the snapshots, and adds its own objects to them. */
  git(): Promise<Git> {
    return (this.#git ??= this.#startFromTheirIndex())
  }

  /** A copy of the person's index already knows the unchanged files, so they are not read again. */
  async #startFromTheirIndex(): Promise<Git> {
    const found = await new Git(this.root, this.environment).text([
      'rev-parse',
      '--git-path',
      'index',
      '--git-path',
      'objects',
    ])
    const [theirIndex = '', theirObjects = ''] = found.split('\n').map((path) => resolve(this.root, path))
    const [index, objects] = [join(this.#folder, 'index'), join(this.#folder, 'objects')]
    this.#borrowed = { folder: theirObjects, stamp: stampOf(theirObjects) }
    await rm(index, { force: true })
    await rm(`${index}.lock`, { force: true })
    await mkdir(objects, { recursive: true, mode: 0o700 })
    const written = await stat(theirIndex).catch(() => undefined)
    if (written) {
      await copyFile(theirIndex, index)
      // Git rereads files as new as the index, and so must see its real age.
      await utimes(index, written.atime, written.mtime)
    }
    return new Git(this.root, {
      ...withGitSettings(this.environment, settings),
      GIT_INDEX_FILE: index,
      GIT_OBJECT_DIRECTORY: objects,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(theirObjects),
    })
  }
}
