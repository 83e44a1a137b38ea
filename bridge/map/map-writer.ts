import { EventEmitter, once } from 'node:events'
import { Worker } from 'node:worker_threads'
import type { SyncReply, SyncRequest } from '#core/map/sync/messages'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { log } from '../base/log'
import { builtFile } from '../base/package-file'
import { ReplicaWriter } from './replica-writer'
import type { SpecMaps } from './spec-maps'

/**
 * A new snapshot is made once the log has grown this much past the last. A cold start has to index that part, which
 * takes a few milliseconds at this size.
 */
const unsnapshottedBytes = 16 * 1024
const pauseMs = 1000
/**
 * While a browser has more edits to send, snapshots and change events wait this long, so that no work is done for half
 * an import.
 */
const nextPageMs = 5000

/** Writes browsers' edits to the replicas, and then compacts and snapshots those so that they open quickly. */
export class MapWriter extends EventEmitter<{ change: [projectId: string, writer: string] }> {
  readonly #writers = new Map<string, ReplicaWriter>()
  readonly #untidy = new Map<string, NodeJS.Timeout>()
  readonly #unannounced = new Map<string, NodeJS.Timeout>()
  readonly #inOrder = oneAtATime()

  constructor(private readonly maps: SpecMaps) {
    super()
  }

  sync(projectId: string, request: SyncRequest): SyncReply {
    const replica = this.maps.replicaOf(projectId)
    const writer = this.#writers.get(projectId) ?? new ReplicaWriter(() => replica.current())
    this.#writers.set(projectId, writer)
    const before = replica.current().position.mark
    const reply = writer.sync(request)

    const { position, snapshotLength } = replica.reader
    if (position.length - snapshotLength > unsnapshottedBytes) {
      clearTimeout(this.#untidy.get(projectId))
      this.#untidy.set(
        projectId,
        setTimeout(() => this.#tidy(projectId), request.hasMore ? nextPageMs : pauseMs),
      )
    }
    if (position.mark !== before) this.#announce(projectId, request)
    return reply
  }

  async close(): Promise<void> {
    for (const projectId of this.#untidy.keys()) this.#tidy(projectId)
    await this.#inOrder(() => {})
  }

  #announce(projectId: string, { writer, hasMore }: SyncRequest): void {
    const announce = () => this.emit('change', projectId, writer)
    clearTimeout(this.#unannounced.get(projectId))
    if (hasMore) this.#unannounced.set(projectId, setTimeout(announce, nextPageMs).unref())
    else announce()
  }

  #tidy(projectId: string): void {
    clearTimeout(this.#untidy.get(projectId))
    this.#untidy.delete(projectId)
    const replica = this.maps.replicaOf(projectId)
    this.#inOrder(async () => {
      this.#writers.get(projectId)?.compactIfWasteful()
      await once(new Worker(builtFile('bridge/snapshot-worker.js'), { workerData: replica.folder }), 'exit')
      replica.release()
    }).catch((error: unknown) => log("Saving a spec map's snapshot failed", error))
  }
}
