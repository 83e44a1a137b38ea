import type { MapHeads } from '#core/map/map-heads'
import { isSame } from '#core/map/merge'
import { isDecided, problemProposal, type Proposal } from '#core/map/review/proposal'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { messageOf } from '#core/text/message-of'
import { ExportFolder } from './export-folder'
import { proposalKinds } from './kinds'
import type { ProposalKind, ReviewContext } from './proposal-kind'

interface Host {
  /** Undefined while the project has no folder. */
  context(): Promise<ReviewContext | undefined>
  heads(): MapHeads
  changed(proposals: Proposal[]): void
}

/** One project's proposals. Each kind is asked again only when something that it rests on has changed. */
export class ProjectReview {
  readonly #found = new Map<ProposalKind, { inputs: string; revision: number; proposals: Proposal[] }>()
  /** How often each kind's files have changed. */
  readonly #changes = new Map<ProposalKind, number>()
  #announced: Proposal[] | undefined
  readonly #inOrder = oneAtATime()

  constructor(private readonly host: Host) {}

  /** True if any kind of proposal watches one of these files. Without `paths`, any file may have changed. */
  filesChanged(paths?: string[]): boolean {
    const kinds = proposalKinds.filter((kind) => paths?.some((path) => kind.watches(path)) ?? true)
    for (const kind of kinds) this.#changes.set(kind, (this.#changes.get(kind) ?? 0) + 1)
    return kinds.length > 0
  }

  /** The undecided proposals, brought up to date. */
  update(): Promise<Proposal[]> {
    return this.#inOrder(async () => {
      for (const kind of proposalKinds) await this.#ask(kind)
      const all = proposalKinds.flatMap((kind) => this.#found.get(kind)?.proposals ?? [])
      const waiting = this.#undecided(all)
      if (!isSame(waiting, this.#announced)) this.host.changed((this.#announced = waiting))
      return waiting
    })
  }

  export() {
    return this.#inOrder(async () => {
      const context = await this.host.context()
      if (!context) throw new Error('The project has no folder to export to. Link one in Settings.')
      return (await ExportFolder.open(context)).export()
    })
  }

  async #ask(kind: ProposalKind): Promise<void> {
    const changes = this.#changes.get(kind) ?? 0
    const context = await this.host.context()
    // A folder that is missing for now has not lost its files.
    if (!context) return
    const last = this.#found.get(kind)
    const { revision } = context.map
    const inputs = `${changes} ${await kind.inputs(context)}`
    // A waiting proposal holds edits and a diff against the map as it was.
    const outdated = last?.revision !== revision && this.#undecided(last?.proposals ?? []).length > 0
    if (last?.inputs === inputs && !outdated) return
    const proposals = await kind
      .find(context)
      .catch((error: unknown) => [problemProposal({ reason: messageOf(error) })])
    this.#found.set(kind, { inputs, revision, proposals })
  }

  #undecided(proposals: Proposal[]): Proposal[] {
    const heads = this.host.heads()
    return proposals.filter((proposal) => !isDecided(proposal, heads))
  }
}
