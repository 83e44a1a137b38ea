import { setTimeout as after } from 'node:timers/promises'
import type { MapHeads } from '#core/map/map-heads'
import { cancelled } from '#core/map/topology/cancelled'
import type { CodeFile, Outline } from '#core/map/topology/code-file'
import type { DeriveReport } from '#core/map/topology/edges/automatic-edge'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import type { TopologyWork } from '#core/protocol/topology-calls'
import { log } from '../../base/log'
import { startWorker, WorkerOnDemand } from '../../base/worker-process'
import type { MapParts } from '../map-parts'
import { EdgeFile } from './edge-file'
import type { EdgeCalls } from './edges-worker'
import { GraphProcess } from './graph-process'
import type { WorkerListener } from './graph-worker'
import { codeCachePath, edgeFilePath } from './stored-paths'

const deriveAfterMs = 400
/** An agent would rather have a file's path without its symbols than wait for a whole repository to be read. */
const agentsWaitMs = 2000
const noCode: Outline = { digest: '', files: [], imports: [], unparsed: [] }

/** A new object whenever a node or a mapping has changed. */
const nodesAndMappings = (heads: MapHeads) => ({ count: heads.list('node').length + heads.mappings().length })

/** One project's code graph and automatic edges. Nothing is read until a screen, an agent or a mapping needs it. */
export class ProjectTopology {
  readonly #graph: GraphProcess
  readonly #edges: WorkerOnDemand<EdgeCalls, WorkerListener>
  readonly #edgeFile: string
  /** Stays aborted after a cancel, until the person asks for something again. */
  #work = new AbortController()
  #lastRun: { map: object; code: string | undefined } | undefined
  #mayBeStale = true
  readonly #inOrder = oneAtATime()
  #timer: NodeJS.Timeout | undefined
  #showsProgress = false

  constructor(
    private readonly projectId: string,
    private readonly parts: MapParts,
  ) {
    const { dataFolder, projects, files } = parts
    this.#edgeFile = edgeFilePath(dataFolder, projectId)
    const progressed = (done: number, total: number) => this.#showProgress({ job: 'edges', done, total })
    const { folder } = parts.maps.replicaOf(projectId)
    this.#edges = new WorkerOnDemand({
      start: (failed) => startWorker(['edges-worker', folder, this.#edgeFile], { progressed }, failed),
      idleMs: 15_000,
      failure: 'Deriving edges failed',
    })
    this.#graph = new GraphProcess({
      locate: async () => ({
        files: await files.list(projectId),
        root: projects.linked(projectId).path,
        cachePath: codeCachePath(dataFolder, projectId),
      }),
      progressed: (done, total) => this.#showProgress({ job: 'code', done, total }),
      settled: () => this.#showProgress(undefined),
    })
  }

  outline(known: string | undefined): Promise<Outline | undefined> {
    return this.#askedFor((signal) => this.#graph.read(signal, (graph) => graph.outline(known)))
  }

  file(path: string): Promise<CodeFile | undefined> {
    return this.#askedFor((signal) => this.#graph.read(signal, (graph) => graph.file(path)))
  }

  fileForAgent(path: string): Promise<CodeFile | undefined> {
    const reading = this.#graph.read(this.#work.signal, (graph) => graph.file(path)).catch(() => undefined)
    const isLong = this.#showsProgress
    return Promise.race([reading, after(isLong ? 0 : agentsWaitMs, undefined, { ref: false })])
  }

  edges(): EdgeFile {
    this.deriveIfStale()
    return new EdgeFile(this.#edgeFile)
  }

  derive(): Promise<DeriveReport | undefined> {
    return this.#askedFor((signal) => this.#inOrder(() => this.#run(signal, true)))
  }

  /** Without `paths`, anything may have changed. */
  codeChanged(paths?: string[]): void {
    if (paths) this.#graph.noteChanged(paths)
    else this.#graph.stop()
    if (!this.#work.signal.aborted) this.parts.browsers.emit('codeChanged', { projectId: this.projectId })
    this.mapChanged()
  }

  mapChanged(): void {
    this.#mayBeStale = true
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.deriveIfStale(), deriveAfterMs).unref()
  }

  deriveIfStale(): void {
    const { signal } = this.#work
    if (!this.#mayBeStale || signal.aborted) return
    this.#inOrder(async () => this.#mayBeStale && this.#run(signal, false)).catch((error: unknown) => {
      if (!signal.aborted) log('Deriving edges failed', error)
    })
  }

  cancel(): void {
    this.#mayBeStale = true
    this.#work.abort()
  }

  close(): void {
    this.cancel()
    this.#graph.stop()
    this.#edges.stop()
  }

  async #run(signal: AbortSignal, evenIfUnchanged: boolean): Promise<DeriveReport | undefined> {
    signal.throwIfAborted()
    this.#mayBeStale = false
    const { projectId, parts } = this
    const map = parts.maps.of(projectId)
    // An empty replica may only be waiting for the browser's copy. Deriving from it would drop every pending removal.
    if (map.revision === 0) return undefined
    const basis = map.heads.memo(nodesAndMappings, ['node', 'mapping'])
    const known = !evenIfUnchanged && this.#lastRun?.map === basis ? this.#lastRun : undefined
    let outline = map.heads.mappings().length === 0 ? noCode : undefined
    if (!outline && parts.projects.folderOf(projectId)) {
      outline = await this.#graph.read(signal, (graph) => graph.outline(known?.code))
      if (!outline) return undefined
    }
    if (known && known.code === outline?.digest) return undefined

    try {
      const { report, hasChanged } = await this.#edges.ask(
        (calls) => calls.derive(outline),
        signal,
        (calls) => calls.$callEvent('cancel'),
      )
      if (hasChanged) parts.browsers.emit('automaticEdgesChanged', { projectId })
      this.#lastRun = { map: basis, code: outline?.digest }
      return report
    } finally {
      this.#showProgress(undefined)
    }
  }

  async #askedFor<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    if (this.#work.signal.aborted) {
      this.#work = new AbortController()
      this.mapChanged()
    }
    const { signal } = this.#work
    try {
      return await work(signal)
    } catch (error) {
      throw signal.aborted ? new Error(cancelled) : error
    }
  }

  #showProgress(work: TopologyWork | undefined): void {
    if (work || this.#showsProgress)
      this.parts.browsers.emit('topologyProgress', { projectId: this.projectId, work })
    this.#showsProgress = work !== undefined
  }
}
