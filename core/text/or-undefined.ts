/** What `read` gives, or undefined if it throws: for input that may be missing or malformed. */
export function orUndefined<Value>(read: () => Value): Value | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}
