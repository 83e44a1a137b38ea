import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import { fixedFolders, GlobIndex, globsMatcher, isExclusion } from '#core/map/globs'
import type { MapHeads } from '#core/map/map-heads'
import { isAgentFile } from '#core/map/own-voice'
import { isSame } from '#core/map/merge'
import { exportFolder } from '#core/map/sharing/folder-name'
import { asFolder, rangeOf } from '#core/map/topology/paths'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { confirmedAt, largestCodeStaledBy, type Commit, type StaleNodes } from '#core/rules/staleness'
import type { Git } from '../../git/git'
import { pacer } from '../../base/pacer'
import { lastCommitOf } from '../checks/blame'
import type { DriftHost, WorkingTree } from '../checks/project-drift'
import { derivedFile } from '../derived-file'
import { CommitHistory, type ChangeSet } from './history'
import { staleFile } from './stale-file'

export interface StalenessHost extends Pick<DriftHost, 'heads' | 'workingTree' | 'changed'> {
  staleFile: string
  /** Holds, for each glob that has ever matched, the last file known to have. */
  matchesFile: string
  revision(): number
}

const bytesInALine = 40
const mostCommits = 10
const mostExplainedGlobs = 50
const longestChanges = 40_000

/** Which of one project's nodes the code has moved away from. */
export class ProjectStaleness {
  readonly #found
  readonly #matches
  readonly #history = new CommitHistory()
  readonly #inOrder = oneAtATime()
  #inputs: unknown[] = []

  constructor(private readonly host: StalenessHost) {
    this.#found = staleFile(host.staleFile)
    this.#matches = derivedFile<{ files: [glob: string, path: string][] }>(host.matchesFile, { files: [] })
  }

  update(): Promise<StaleNodes> {
    return this.#inOrder(async () => {
      const isMapped = this.host.heads().mappings().length > 0
      const tree = isMapped ? await this.host.workingTree() : undefined
      const inputs = [this.host.revision(), tree?.files, tree?.git && (await tree.git.idOf('HEAD'))]
      if ((isMapped && !tree) || inputs.every((input, at) => input === this.#inputs[at]))
        return this.#found.data.nodes
      const nodes = tree ? await this.#find(tree, this.host.heads()) : {}
      if (!isSame(nodes, this.#found.data.nodes)) {
        this.#found.write({ nodes })
        this.host.changed()
      }
      this.#inputs = inputs
      return nodes
    })
  }

  /** The commits to a node's files since it was written, with their diffs, the newest first and cut short. */
  changesOf(nodeId: string): Promise<string> {
    return this.#inOrder(async () => {
      const { git } = (await this.host.workingTree()) ?? {}
      const heads = this.host.heads()
      const commits = git && churnByNode(heads, await this.#commits(git, heads)).get(nodeId)
      let text = ''
      for (const { hash, files } of commits ?? []) {
        if (!git || text.length > longestChanges) break
        const small = files.toSorted((a, b) => a.lines - b.lines).filter(({ lines }) => lines < 2000)
        const paths = small.slice(0, 30).map(({ path }) => `:(literal)${path}`)
        const options = [
          '--no-color',
          '--no-show-signature',
          '--first-parent',
          '-m',
          '--format=commit %h%n%B',
        ]
        text += await git.text([
          'show',
          ...options,
          ...(paths.length > 0 ? [] : ['-s']),
          hash,
          '--',
          ...paths,
        ])
      }
      return text.slice(0, longestChanges)
    })
  }

  async #commits(git: Git, heads: MapHeads): Promise<ChangeSet[]> {
    const oldest = heads.mappings().reduce((time, { nodeId }) => {
      const node = heads.get('node', nodeId)
      return node?.active ? Math.min(time, confirmedAt(heads, node)) : time
    }, Date.now())
    return this.#history.since(git, oldest)
  }

  async #find(tree: WorkingTree, heads: MapHeads): Promise<StaleNodes> {
    const commits = tree.git ? await this.#commits(tree.git, heads) : []
    const churns = churnByNode(heads, commits)
    const dead = await this.#deadGlobs(tree, heads, commits)
    const found: StaleNodes = {}
    const pace = pacer()
    for (const node of heads.list('node').filter(({ active }) => active)) {
      await pace()
      const globs = heads.globsOf(node.id)
      const own = churns.get(node.id) ?? []
      const lines = own.flatMap(({ files }) => files).reduce((sum, file) => sum + file.lines, 0)
      const churn = { commits: own.length, lines }
      const isALot = await isNoLargerThan(largestCodeStaledBy(churn), globs, tree, pace)
      const deadGlobs = globs.filter((glob) => dead.has(glob)).sort()
      if (!isALot && deadGlobs.length === 0) continue
      const behind = [...deadGlobs.flatMap((glob) => dead.get(glob) ?? []), ...(isALot ? own : [])]
      const distinct = new Map(behind.map(({ hash, subject, at }) => [hash, { hash, subject, at }]))
      found[node.id] = {
        since: confirmedAt(heads, node),
        churn: isALot ? churn : undefined,
        deadGlobs,
        commits: [...distinct.values()].slice(0, mostCommits),
      }
    }
    return found
  }

  /**
   * The globs that used to match a file and match none now. One that never matched may name files yet to be written.
   */
  async #deadGlobs({ files, git }: WorkingTree, heads: MapHeads, commits: ChangeSet[]) {
    const globs = [...new Set(heads.mappings().map(({ glob }) => glob))].filter((glob) => !isExclusion(glob))
    const [known, listed] = [new Map(this.#matches.data.files), new Set(files)]
    const lacksMatch = (glob: string) => !listed.has(known.get(glob) ?? '')
    const lacking = globs.filter(lacksMatch)
    const index = new GlobIndex(lacking.map((glob) => ({ nodeId: glob, glob })))
    const past = commits.flatMap((commit) => commit.files.map(({ path }) => path)).reverse()
    const pace = pacer()
    for (const path of lacking.length > 0 ? [...past, ...files] : []) {
      for (const { glob } of index.matching(path)) known.set(glob, path)
      await pace()
    }
    const matches = globs
      .filter((glob) => known.has(glob))
      .map((glob): [string, string] => [glob, known.get(glob)!])
    if (!isSame(matches, this.#matches.data.files)) this.#matches.write({ files: matches })

    const dead = new Map<string, Commit | undefined>()
    for (const [glob, path] of matches.filter(([each]) => lacksMatch(each))) {
      const asks = git && dead.size < mostExplainedGlobs
      const isCommitted = asks && (await git.text(['ls-tree', 'HEAD', '--', path], { okCodes: [128] })) === ''
      dead.set(glob, isCommitted ? await lastCommitOf(git, path) : undefined)
    }
    return dead
  }
}

/** For each node, the commits to its files since it was written, holding only those files. */
function churnByNode(heads: MapHeads, commits: ChangeSet[]): Map<string, ChangeSet[]> {
  const churns = new Map<string, ChangeSet[]>()
  for (const commit of commits) {
    for (const file of commit.files.filter(({ path }) => !path.startsWith(`${exportFolder}/`))) {
      for (const { node } of heads.governing(file.path)) {
        // An agent file says how to work in its folder, so commits there do not make it stale.
        if (isAgentFile(node.source?.path ?? '')) continue
        if (commit.at <= confirmedAt(heads, node) || file.path === node.source?.path) continue
        const own = churns.get(node.id) ?? []
        if (own.at(-1)?.hash !== commit.hash) own.push({ ...commit, files: [] })
        own.at(-1)!.files.push(file)
        churns.set(node.id, own)
      }
    }
  }
  return churns
}

/** Whether the globs' files have at most this many lines, estimated from their sizes so that none is read. */
async function isNoLargerThan(
  lines: number,
  globs: string[],
  tree: WorkingTree,
  pace: ReturnType<typeof pacer>,
) {
  if (lines < 0) return false
  const matches = globsMatcher(globs)
  const folders = globs
    .filter((glob) => !isExclusion(glob))
    .map((glob) => asFolder(fixedFolders(glob).join('/')))
  let bytes = 0
  for (const path of new Set(folders.flatMap((folder) => tree.files.slice(...rangeOf(tree.files, folder))))) {
    if (matches(path)) bytes += lstatSync(join(tree.root, path), { throwIfNoEntry: false })?.size ?? 0
    if (bytes > lines * bytesInALine) return false
    await pace()
  }
  return true
}
