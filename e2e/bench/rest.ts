import { setTimeout as sleep } from 'node:timers/promises'

/** Leaves what the suite has started idle, while the next suites run. After it, read memory but time nothing. */
export async function rest(ms: number): Promise<void> {
  process.send?.('resting')
  await sleep(ms)
}
