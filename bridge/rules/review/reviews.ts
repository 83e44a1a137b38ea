import { isSame } from '#core/map/merge'
import type { Proposal } from '#core/map/review/proposal'
import type { reviewCalls } from '#core/protocol/review-calls'
import { inBackground, log } from '../../base/log'
import { Throttle } from '../../base/throttle'
import type { Chats } from '../../chats/chats'
import { Git } from '../../git/git'
import type { MapParts } from '../../map/map-parts'
import type { Rules } from '../rules'
import type { Connection, Handlers } from '../../base/connection'
import { originOf } from './file-origin'
import type { ProjectReview } from './project-review'
import type { ReviewContext } from './proposal-kind'
import { reviewFile, waitingFile } from './waiting'

type Parts = MapParts & { rules: Rules; chats: () => Chats }

const gatherMs = 200
const sweepMs = 30_000

/** Keeps the proposals of every project that has a map, or that an app has open, current. */
export class Reviews {
  readonly #followed = new Map<string, Promise<ProjectReview>>()
  readonly #throttle = new Throttle()
  /** Not swept again until an app asks: a folder past the limit takes seconds to refuse. */
  readonly #failed = new Set<string>()
  readonly #sweeps: NodeJS.Timeout

  constructor(private readonly parts: Parts) {
    const { files, mapWriter, projects, rules } = parts
    files.on('change', (id, { added, changed, removed }) =>
      this.#filesChanged(id, [...added, ...changed, ...removed]),
    )
    files.on('lost', (id) => this.#filesChanged(id))
    mapWriter.on('change', (id) => this.updateSoon(id))
    rules.on('drift', (id) => this.updateSoon(id))
    projects.on('change', () => this.#sweep())
    this.#sweeps = setInterval(() => this.#sweep(), sweepMs).unref()
    // Finds what changed while no bridge ran.
    setImmediate(() => this.#sweep())
  }

  handlers(): Handlers<typeof reviewCalls> {
    const sent = new WeakMap<Connection, Proposal[]>()
    return {
      'review.list': async ({ projectId, sinceLast }, connection) => {
        const proposals = await this.#update(projectId)
        const known = new Map(sinceLast ? sent.get(connection)?.map((each) => [each.id, each]) : [])
        sent.set(connection, proposals)
        return proposals.map((each) => (isSame(each, known.get(each.id)) ? each.id : each))
      },
      'review.origin': async ({ projectId, path }) => {
        const { path: root, trusted, isRepository } = this.parts.projects.linked(projectId)
        if (!trusted || !isRepository) return null
        return originOf(new Git(root, await this.parts.environments.of(root)), path)
      },
      'review.export': async ({ projectId }) => (await this.#of(projectId)).export(),
    }
  }

  /** For when a kind's `inputs` have changed by some way other than a file or the map. */
  updateSoon(projectId: string): void {
    this.#throttle.soon(gatherMs, () => inBackground('Updating Review', this.#update(projectId)), projectId)
  }

  close(): void {
    clearInterval(this.#sweeps)
    this.#throttle.close()
  }

  async #update(projectId: string): Promise<Proposal[]> {
    this.#failed.add(projectId)
    const proposals = await (await this.#of(projectId)).update()
    this.#failed.delete(projectId)
    return proposals
  }

  #sweep(): void {
    for (const { id, path } of this.parts.projects.list()) {
      if (!path || this.#failed.has(id)) continue
      try {
        if (this.#followed.has(id) || this.parts.maps.of(id).revision > 0) this.updateSoon(id)
      } catch (error) {
        log('Updating Review failed', error)
      }
    }
  }

  #filesChanged(projectId: string, paths?: string[]): void {
    const noted = this.#followed
      .get(projectId)
      ?.then((review) => review.filesChanged(paths) && paths && this.updateSoon(projectId))
    if (noted) inBackground('Updating Review', noted)
  }

  #of(projectId: string): Promise<ProjectReview> {
    const { dataFolder, projects, maps, browsers } = this.parts
    const { id } = projects.get(projectId)
    const review =
      this.#followed.get(id) ??
      import('./project-review').then(
        ({ ProjectReview }) =>
          new ProjectReview({
            context: () => this.#contextOf(id),
            heads: () => maps.of(id).heads,
            changed(proposals) {
              browsers.emit('reviewChanged', { projectId: id })
              waitingFile(dataFolder, id).write(proposals.map(({ id, evidence }) => ({ id, evidence })))
            },
          }),
      )
    this.#followed.set(id, review)
    return review
  }

  async #contextOf(projectId: string): Promise<ReviewContext | undefined> {
    const { dataFolder, projects, maps } = this.parts
    const path = projects.folderOf(projectId)
    if (!path) return undefined
    const files = await this.parts.files.list(projectId)
    const map = maps.of(projectId)
    const wasKnown = (id: string) => maps.replicaOf(projectId).reader.logIndex.get(id) !== undefined
    const read = (ids: string[]) =>
      Promise.resolve(ids.map((id) => map.read(id) ?? (wasKnown(id) ? null : undefined)))
    return {
      root: path,
      files,
      map,
      reader: { heads: map.heads, read },
      dataFolder,
      drift: () => this.parts.rules.driftOf(projectId),
      ticketNews: () => {
        const chats = this.parts.chats()
        const own = chats.library.all().filter(({ data }) => data.projectId === projectId)
        return own.flatMap((stored) => chats.addedToSummary(stored).ticketNews ?? [])
      },
      stateFile: (name) => reviewFile(dataFolder, projectId, name),
    }
  }
}
