import { oneAtATime } from '#core/protocol/one-at-a-time'
import type { CheckIndex } from '#core/rules/checks'
import { isSameFailure, trimmedOutput } from '#core/rules/command-output'
import { takesFiles, type PassResult } from '#core/rules/passes'
import { keepLatest } from '../../base/keep-latest'
import { log } from '../../base/log'
import type { Environment } from '../../projects/environments'
import { AcceptedCommands } from './accepted-commands'
import { dueCommands, type DueCommand } from './due-commands'
import { runInEarlierTree, type EarlierFiles } from './earlier-tree'
import { runCommand, type CommandRun } from './run-command'
import { TreeDigest } from './tree-digest'

interface Host {
  dataFolder: string
  checksOf(projectId: string): CheckIndex
  /** Undefined for a project that is not trusted. */
  environmentOf(projectId: string): Promise<Environment | undefined>
  seconds(): number
}

export interface PassRequest {
  projectId: string
  tree: string
  /** From the tree's root. */
  changed: readonly string[]
  signal?: AbortSignal
  /** Also called with no text, when a command starts. */
  onOutput?: (text: string, command: string) => void
}

interface KnownTree {
  digest: TreeDigest
  inOrder: ReturnType<typeof oneAtATime>
  /** The latest run of each command with its files, and the state of the tree that it ran on. */
  runs: Map<string, CommandRun & { state: string }>
}

const [mostTrees, mostRuns] = [20, 50]

const runKey = ({ command, files }: DueCommand) => [command, ...files].join('\0')

function resultOf(
  { ruleId, ruleName, command }: DueCommand,
  run: CommandRun | 'due' | 'unaccepted',
): PassResult {
  if (typeof run === 'string') return { ruleId, ruleName, command, outcome: run, output: '', ms: 0 }
  const output = run.outcome === 'failed' ? trimmedOutput(run.output) : ''
  return { ruleId, ruleName, command, outcome: run.outcome, output, ms: run.ms }
}

/** Runs the `passes` checks that a person has accepted, and holds each result until its tree changes. */
export class Passes {
  readonly #accepted: AcceptedCommands
  readonly #trees = new Map<string, KnownTree>()

  constructor(private readonly host: Host) {
    this.#accepted = new AcceptedCommands(host.dataFolder)
  }

  accept(projectId: string, commands: string[]): void {
    this.#accepted.add(projectId, commands)
  }

  /** The commands that these changes call for after a turn, and that the person has not accepted yet. */
  unaccepted(request: PassRequest): DueCommand[] {
    return this.#dueAfterTurn(request).filter(
      ({ command }) => !this.#accepted.has(request.projectId, command),
    )
  }

  /**
   * The result of every command that these changes call for. Without `run`, only known results. With it, a failed
   * command is run again even on the same files, since the cause may lie outside the tree.
   */
  async beforeMerge({ run = true, ...request }: PassRequest & { run?: boolean }): Promise<PassResult[]> {
    const due = dueCommands(this.host.checksOf(request.projectId), request.tree, request.changed)
    const state = due.length > 0 && !run ? await this.#treeAt(request.tree).digest.take() : ''
    const results: PassResult[] = []
    for (const each of due) {
      const known = this.#treeAt(request.tree).runs.get(runKey(each))
      const mayRun = this.#accepted.has(request.projectId, each.command)
      const held = known?.state === state ? known : mayRun ? 'due' : 'unaccepted'
      results.push(resultOf(each, run ? await this.#run(each, request, ['passed']) : held))
    }
    return results
  }

  /** `earlier` gives the changed files as they were before the turn, or nothing if that is not known. */
  async afterTurn(
    request: PassRequest,
    earlier: () => Promise<EarlierFiles | undefined>,
  ): Promise<PassResult[]> {
    const results: PassResult[] = []
    for (const due of this.#dueAfterTurn(request)) {
      const run = await this.#run(due, request, ['passed', 'failed'])
      const before =
        typeof run === 'object' && run.outcome === 'failed' && (await this.#runEarlier(due, request, earlier))
      const failedBefore = before && before.outcome === 'failed' && isSameFailure(before.output, run.output)
      results.push({ ...resultOf(due, run), ...(failedBefore && { failedBefore }) })
    }
    return results
  }

  #dueAfterTurn({ projectId, tree, changed }: PassRequest): DueCommand[] {
    return dueCommands(this.host.checksOf(projectId), tree, changed).filter(({ isForMerge }) => !isForMerge)
  }

  async #options({ command }: DueCommand, { projectId, signal, onOutput }: PassRequest) {
    const environment = this.#accepted.has(projectId, command) && (await this.host.environmentOf(projectId))
    if (!environment) return undefined
    return {
      environment,
      signal,
      seconds: this.host.seconds(),
      onOutput: (text: string) => onOutput?.(text, command),
    }
  }

  async #run(
    due: DueCommand,
    request: PassRequest,
    holding: CommandRun['outcome'][],
  ): Promise<CommandRun | 'unaccepted'> {
    const options = await this.#options(due, request)
    if (!options) return 'unaccepted'
    const { digest, inOrder, runs } = this.#treeAt(request.tree)
    const stopped: CommandRun = { outcome: 'stopped', output: '', ms: 0 }
    if (request.signal?.aborted) return stopped
    return new Promise((resolve, reject) => {
      // Commands in one tree run one at a time. A stopped chat leaves the queue at once, without waiting for another
      // chat's command.
      const leaveQueue = () => resolve(stopped)
      request.signal?.addEventListener('abort', leaveQueue)
      inOrder(async () => {
        const [state, known] = [await digest.take(), runs.get(runKey(due))]
        request.signal?.removeEventListener('abort', leaveQueue)
        if (request.signal?.aborted) return stopped
        if (known?.state === state && holding.includes(known.outcome)) return known
        options.onOutput('')
        const run = await runCommand(due.command, due.files, request.tree, options)
        if (run.outcome !== 'stopped') keepLatest(runs, runKey(due), { ...run, state }, mostRuns)
        return run
      }).then(resolve, reject)
    })
  }

  async #runEarlier(due: DueCommand, request: PassRequest, read: () => Promise<EarlierFiles | undefined>) {
    try {
      const [options, earlier] = [await this.#options(due, request), await read()]
      if (!options || !earlier) return undefined
      const files = due.files.filter((path) => !earlier.has(path) || earlier.get(path))
      if (takesFiles(due.command) && files.length === 0) return undefined
      options.onOutput("\nIt failed. Trying it without the turn's changes…\n")
      return await runInEarlierTree(
        due.command,
        files,
        { tree: request.tree, earlier },
        { ...options, onOutput: undefined },
      )
    } catch (error) {
      if (!request.signal?.aborted) log('A command could not be tried on the earlier tree', error)
      return undefined
    }
  }

  #treeAt(tree: string): KnownTree {
    const known = this.#trees.get(tree) ?? {
      digest: new TreeDigest(tree),
      inOrder: oneAtATime(),
      runs: new Map(),
    }
    return keepLatest(this.#trees, tree, known, mostTrees)
  }
}
