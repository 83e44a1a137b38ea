/** Called between the steps of a long job. It gives a promise when the job should rest, and may throw to cancel. */
export type Pace = () => Promise<void> | undefined

const sliceMs = 8

/** Lets a job work for a slice of time, then `rest`. */
export function pacedBy(rest: () => Promise<unknown>): Pace {
  let since = performance.now()
  const restart = () => void (since = performance.now())
  return () => (performance.now() - since > sliceMs ? rest().then(restart) : undefined)
}

export async function mapInSteps<Item, Result>(
  items: Iterable<Item>,
  step: (item: Item) => Result,
  pace?: Pace,
): Promise<Result[]> {
  const results: Result[] = []
  for (const item of items) {
    results.push(step(item))
    const rest = pace?.()
    if (rest) await rest
  }
  return results
}
