import type { MapReader } from '#core/map/importers/import-plan'
import type { Proposal } from '#core/map/review/proposal'
import type { TicketNews } from '#core/map/review/ticket-status'
import type { DriftReport } from '../checks/project-drift'
import type { SpecMap } from '../../map/spec-map'

export interface ReviewContext {
  root: string
  /** The project's files, as the watcher has them. */
  files: readonly string[]
  map: SpecMap
  reader: MapReader
  dataFolder: string
  /** Brought up to date, unless that takes long. */
  drift(): Promise<DriftReport>
  /** What the project's chats have done for their tickets. */
  ticketNews(): TicketNews[]
  /** In the data folder, for what a kind must remember about this project. */
  stateFile: (name: string) => string
}

/** One sort of thing that can wait in Review. */
export interface ProposalKind {
  /** Whether a change to this file may alter its proposals. */
  watches(path: string): boolean
  /** A cheap fingerprint of everything but files that its proposals depend on. `find` runs again when it changes. */
  inputs(context: ReviewContext): string | Promise<string>
  /** Its proposals. It need not leave out those that are decided. */
  find(context: ReviewContext): Promise<Proposal[]>
}
