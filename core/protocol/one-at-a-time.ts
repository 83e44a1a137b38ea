/** Runs steps one after another, so that each sees what the last one did. A step must not wait for another. */
export function oneAtATime() {
  let last: Promise<unknown> = Promise.resolve()
  return <Result>(step: () => Result | Promise<Result>): Promise<Result> => {
    const done = last.then(step)
    last = done.catch(() => {})
    return done
  }
}

/** For catching up: runs `step` after any run in progress. Calls made before that run starts all share it. */
export function coalesced(step: () => Promise<void>): () => Promise<void> {
  const inOrder = oneAtATime()
  let waiting: Promise<void> | undefined
  return () =>
    (waiting ??= inOrder(() => {
      waiting = undefined
      return step()
    }))
}
