import { counted } from '../text/numbers'
import type { Head } from './heads'
import type { MapHeads } from './map-heads'

type Dependent = Pick<Head<'ticket'>, 'dependsOn'>

/** The tickets that it still waits for. One that was deleted or cancelled holds nothing up. */
export function blockersOf(heads: MapHeads, { dependsOn = [] }: Dependent): Head<'ticket'>[] {
  return dependsOn
    .flatMap((id) => heads.get('ticket', id) ?? [])
    .filter(({ status }) => status !== 'done' && status !== 'cancelled')
}

/** The shortest way from one of `first` back to `id`, with `id` at both ends. */
export function circleThrough<Id>(id: Id, first: Id[], dependenciesOf: (id: Id) => Id[]): Id[] | undefined {
  const reachedFrom = new Map(first.map((each) => [each, id]))
  for (const [reached] of reachedFrom) {
    if (reached === id) {
      const circle = [id]
      do circle.unshift(reachedFrom.get(circle[0]!)!)
      while (circle[0] !== id)
      return circle
    }
    for (const next of dependenciesOf(reached)) if (!reachedFrom.has(next)) reachedFrom.set(next, reached)
  }
  return undefined
}

export const circleWords = (names: string[]) =>
  `These tickets would wait for each other: ${names.join(' → ')}.`

/** Throws if the ticket, by depending on these, would wait for itself. */
export function refuseCircle(heads: MapHeads, id: string, dependsOn: string[]): void {
  const circle = circleThrough(id, dependsOn, (each) => heads.get('ticket', each)?.dependsOn ?? [])
  if (circle) throw new Error(circleWords(circle.map((each) => heads.get('ticket', each)?.name ?? each)))
}

export function startedWords({ started, waiting }: { started: string[]; waiting: string[] }): string {
  const waits = counted(waiting.length, 'is blocked, and waits', 'are blocked, and wait')
  return `Started ${counted(started.length, 'ticket')}.${waiting.length > 0 ? ` ${waits}.` : ''}`
}
