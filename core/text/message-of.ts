/** What to tell a person of a failure. Errors that we throw say what to do; a fault in our own code cannot. */
export function messageOf(error: unknown): string {
  const message = (error instanceof Error ? error.message : String(error)) || 'Unknown error.'
  // Node gives a `code` to those that it throws for bad input.
  const isFault = (error instanceof TypeError || error instanceof ReferenceError) && !('code' in error)
  return isFault
    ? `Vibeward ran into an unexpected fault. Try again. If it comes back, reload the page or restart Vibeward, and report this: ${message}`
    : message
}
