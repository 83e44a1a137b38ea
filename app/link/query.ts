import { createMemo, createResource } from 'solid-js'
import { isSame } from '#core/map/merge'
import { messageOf } from '#core/text/message-of'

export type Query<Value> = ReturnType<typeof createQuery<object, Value>>

type Answer<Value> = { value?: Value; problem?: string }

/** False or undefined while there is nothing to ask. */
export type Question<Params> = () => Params | false | undefined

/**
 * The latest answer to a question, which is asked again whenever it changes. An outdated answer is dropped, and a
 * failure becomes `problem`. With `pauseMs`, it waits for typing to stop.
 */
export function createQuery<Params extends object, Value>(
  question: Question<Params>,
  ask: (params: Params) => Promise<Value>,
  pauseMs = 0,
) {
  const current = createMemo(question, undefined, { equals: isSame })
  async function fetch(params: Params): Promise<Answer<Value>> {
    if (pauseMs > 0) await new Promise((resolve) => setTimeout(resolve, pauseMs))
    try {
      return params === current() ? { value: await ask(params) } : {}
    } catch (error) {
      return { problem: messageOf(error) }
    }
  }
  const [answer, { refetch }] = createResource(current, fetch, { initialValue: {} as Answer<Value> })
  return {
    value: () => answer.latest.value,
    problem: () => answer.latest.problem,
    loading: () => answer.loading,
    refetch: () => void refetch(),
  }
}
