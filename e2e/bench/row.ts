/** One line of the table. Samples are in milliseconds unless `unit` says otherwise. */
export interface Row {
  work: string
  baseline: string
  ours: number[]
  theirs: number[]
  unit?: string
  higherIsBetter?: boolean
  target?: Target
  note?: string
}

export interface Target {
  text: string
  isMet(row: Row): boolean
}

/** Takes samples turn about, so that both sides meet the same machine. Each function returns its own time. */
export async function interleave(rounds: number, ours: () => Promise<number>, theirs: () => Promise<number>) {
  const samples = { ours: [] as number[], theirs: [] as number[] }
  for (let round = 0; round < rounds; round++) {
    samples.ours.push(await ours())
    samples.theirs.push(await theirs())
  }
  return samples
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now()
  await work()
  return performance.now() - start
}

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))]
}
