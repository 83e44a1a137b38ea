import { createSignal } from 'solid-js'
import { messageOf } from '#core/text/message-of'
import { Disconnected } from '../link/link'

/** A failure to show in place. That the bridge is away is shown only until it is back. */
export function createProblem() {
  const [failure, setFailure] = createSignal<unknown>()
  function problem(): string | undefined {
    const error = failure()
    return error === undefined || (error instanceof Disconnected && error.isOver())
      ? undefined
      : messageOf(error)
  }
  return [problem, (error?: unknown) => void setFailure(() => error)] as const
}
