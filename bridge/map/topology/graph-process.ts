import type { ChildProcess } from 'node:child_process'
import type { BirpcReturn } from 'birpc'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { inBackground } from '../../base/log'
import { startWorker } from '../../base/worker-process'
import type { WorkerCalls, WorkerListener } from './graph-worker'

type Graph = BirpcReturn<WorkerCalls, WorkerListener>

interface GraphPaths {
  root: string
  cachePath: string
}

interface Running {
  worker: ChildProcess
  graph: Graph
  root: string
  /** The list that the worker was last given. */
  files?: readonly string[]
}

interface Owner {
  locate(): Promise<GraphPaths & { files: readonly string[] }>
  progressed(done: number, total: number): void
  settled(): void
}

const idleMs = 30_000

/**
 * One project's code graph in a worker, which starts when it is needed and ends when idle. The worker is a
 * process because a thread, once ended, left 15 to 25 MB in the bridge that the allocator never gave back.
 */
export class GraphProcess {
  #running: Running | undefined
  readonly #changed = new Set<string>()
  readonly #inOrder = oneAtATime()
  #idle: NodeJS.Timeout | undefined

  constructor(private readonly owner: Owner) {}

  /** A worker that starts later finds changes by the files' stamps. */
  noteChanged(paths: string[]): void {
    if (this.#running) for (const path of paths) this.#changed.add(path)
  }

  /** Brings the graph up to date, then reads it. */
  read<Value>(signal: AbortSignal, read: (graph: Graph) => Promise<Value>): Promise<Value> {
    return this.#inOrder(async () => {
      clearTimeout(this.#idle)
      try {
        return await read(await this.#update(signal))
      } finally {
        this.owner.settled()
        this.#idle = setTimeout(() => inBackground('Saving the code graph', this.#rest()), idleMs).unref()
      }
    })
  }

  stop(error = new Error('The code graph was closed.')): void {
    const running = this.#running
    this.#running = undefined
    this.#changed.clear()
    running?.graph.$close(error)
    running?.worker.kill()
  }

  async #update(signal: AbortSignal): Promise<Graph> {
    const { files, ...data } = await this.owner.locate()
    signal.throwIfAborted()
    if (this.#running?.root !== data.root) this.stop()
    const running = (this.#running ??= this.#start(data))
    const { graph, files: given } = running
    const changed = [...this.#changed]
    this.#changed.clear()
    running.files = files

    const cancel = () => void graph.$callEvent('cancel')
    signal.addEventListener('abort', cancel)
    try {
      await graph.update(files === given ? undefined : files, changed)
    } finally {
      signal.removeEventListener('abort', cancel)
      // The first update is the slow one, so it is saved at once. Later ones are saved when the worker ends.
      if (!given && this.#running) inBackground('Saving the code graph', graph.save())
    }
    return graph
  }

  #start({ root, cachePath }: GraphPaths): Running {
    const { worker, calls } = startWorker<WorkerCalls, WorkerListener>(
      ['graph-worker', root, cachePath],
      { progressed: (done, total) => this.owner.progressed(done, total) },
      (cause) => {
        if (this.#running?.worker === worker) this.stop(new Error(`Reading the code failed: ${cause}`))
      },
    )
    return { worker, graph: calls, root }
  }

  #rest(): Promise<void> {
    return this.#inOrder(async () => {
      try {
        await this.#running?.graph.save()
      } finally {
        this.stop()
      }
    })
  }
}
