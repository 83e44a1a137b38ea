import { createContext, Script } from 'node:vm'
import { cpuClock } from '../../base/cpu-clock'

const longestMs = 500

export class TooSlow extends Error {}

const call = new Script('work()')
let context: Record<string, unknown> | undefined

/** Only a script's timeout can stop a regular expression that is backtracking. */
export function withinTimeLimit<Result>(work: () => Result, timeout = longestMs): Result {
  const worked = cpuClock()
  context ??= createContext()
  context.work = work
  try {
    return call.runInContext(context, { timeout }) as Result
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
    // The pattern got little of the CPU, since other programs were busy. Give it longer.
    if (worked() < longestMs * 0.8) return withinTimeLimit(work, timeout * 2)
    throw new TooSlow(
      `The pattern took over ${longestMs} ms. Simplify it: repeats within repeats, as in (a+)+, are the usual cause.`,
    )
  } finally {
    context.work = undefined
  }
}
