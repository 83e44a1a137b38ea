import { messageOf } from '#core/text/message-of'

/** Pass only our own words and error messages: never prompts, headers, URLs or environment values. */
export function log(what: string, error?: unknown): void {
  const cause = error === undefined ? '' : `: ${messageOf(error)}`
  process.stderr.write(`${new Date().toISOString()} ${what}${cause}\n`)
}

/** For work that nobody waits on. */
export function inBackground(what: string, work: Promise<unknown>): void {
  work.catch((error: unknown) => log(`${what} failed`, error))
}

/** For a step whose failure must not stop the others. */
export function orLog<Result>(failure: string, step: () => Result): Result | undefined {
  try {
    return step()
  } catch (error) {
    log(failure, error)
    return undefined
  }
}
