import { EventEmitter, once } from 'node:events'
import { Worker } from 'node:worker_threads'
import type { SyncReply, SyncRequest } from '#core/map/sync/messages'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { log } from '../base/log'
import { builtFile } from '../base/package-file'
import { ReplicaWriter } from './replica-writer'
import type { SpecMaps } from './spec-maps'

/** Every cold start reads and indexes the log past the snapshot. This much takes a few milliseconds. */
const unsnapshottedBytes = 16 * 1024
const pauseMs = 1000
/** A browser that has more to send is waited for, so that nothing is worked out for half an import. */
const nextPageMs = 5000

/** Takes browsers' edits into the replicas, and keeps those quick to open. */
export class MapWriter extends EventEmitter<{ change: [projectId: string, writer: string] }> {
  readonly #writers = new Map<string, ReplicaWriter>()
  readonly #untidy = new Map<string, NodeJS.Timeout>()
  readonly #unannounced = new Map<string, NodeJS.Timeout>()
  readonly #inTurn = oneAtATime()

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
    await this.#inTurn(() => {})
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
    this.#inTurn(async () => {
      this.#writers.get(projectId)?.compactIfWasteful()
      await once(new Worker(builtFile('bridge/snapshot-worker.js'), { workerData: replica.folder }), 'exit')
      replica.release()
    }).catch((error: unknown) => log("Saving a spec map's snapshot failed", error))
  }
}
