/** What the person decided about a part of a change. Null is nothing yet. */
export type Verdict = 'kept' | { revert: string } | null

export const revertOf = (verdict: Verdict | undefined) =>
  verdict && verdict !== 'kept' ? verdict.revert : undefined

/** What a view says of a hunk, a file or a turn. Undefined while nothing of it is decided. */
export function standingOf(
  parts: Verdict[],
): 'kept' | 'reverted' | 'partly kept' | 'partly reverted' | undefined {
  if (parts.some(revertOf)) return parts.every(revertOf) ? 'reverted' : 'partly reverted'
  if (!parts.includes('kept')) return undefined
  return parts.includes(null) ? 'partly kept' : 'kept'
}
