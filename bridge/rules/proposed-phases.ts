import { z } from 'zod'
import { circleThrough, circleWords } from '#core/map/dependencies'
import { idFrom } from '#core/map/new-records'
import { decisionOn } from '#core/map/review/proposal'
import { limits, refuseOver } from '#core/protocol/limits'
import type { Origin } from '#core/rules/origin'
import { StoredFile } from '../base/stored-file'
import type { SpecMap } from '../map/spec-map'
import { reviewFile } from './review/waiting'

const Name = z.string().trim().min(1).max(200)

/** As an agent gives it. */
export const PhasePlan = z.object({
  name: Name,
  description: z.string().default(''),
  tickets: z
    .array(
      z.object({
        name: Name,
        description: z.string().default(''),
        criteria: z.array(z.string()).default([]),
        after: z.array(z.string()).default([]).describe('Names of the tickets here that must be done first'),
      }),
    )
    .min(1)
    .max(100),
})
type PhasePlan = z.output<typeof PhasePlan>

const Stored = z.array(
  z.object({
    id: z.string(),
    plan: PhasePlan,
    origin: z.object({ chatId: z.string(), turn: z.string() }).optional(),
  }),
)
const mostWaiting = 20
/** A decided one is kept for Undo, and so that it is not proposed again. */
const mostDecided = 50

export const proposedPhasesPath = (dataFolder: string, projectId: string) =>
  reviewFile(dataFolder, projectId, 'phases')
export const proposedPhases = (dataFolder: string, projectId: string) =>
  new StoredFile(proposedPhasesPath(dataFolder, projectId), 1, Stored, [])

/** Stores a plan for Review, replacing a waiting one of the same name. Gives the text to answer the agent with. */
export function proposePhase(dataFolder: string, map: SpecMap, plan: PhasePlan, origin?: Origin): string {
  const text = JSON.stringify(plan)
  refuseOver(limits.proposalBytes, Buffer.byteLength(text), 'This plan')
  refuseBadOrder(plan)
  const id = idFrom('proposed phase', text)
  if (decisionOn(id, map.heads)) throw new Error('The user has decided on this very proposal already.')
  const file = proposedPhases(dataFolder, map.projectId)
  const decided = file.data.filter((each) => decisionOn(each.id, map.heads))
  const waiting = file.data.filter((each) => !decided.includes(each) && each.plan.name !== plan.name)
  if (waiting.length >= mostWaiting)
    throw new Error(`${mostWaiting} phases are waiting in Review already. Tell the user instead.`)
  file.write([...decided.slice(-mostDecided), ...waiting, { id, plan, origin }])
  return 'It waits in Review, and becomes work only if the user accepts it.'
}

function refuseBadOrder({ tickets }: PhasePlan): void {
  const before = new Map(tickets.map(({ name, after }) => [name, after]))
  if (before.size < tickets.length) throw new Error('Give each ticket a name of its own.')
  for (const { name, after } of tickets) {
    const unknown = after.find((other) => !before.has(other))
    if (unknown !== undefined)
      throw new Error(`"${name}" comes after "${unknown}", which is no ticket of this plan.`)
    const circle = circleThrough(name, after, (other) => before.get(other) ?? [])
    if (circle) throw new Error(circleWords(circle))
  }
}
