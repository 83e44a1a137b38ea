/** The error of a read that the person cancelled. */
export const cancelled = 'Cancelled. What was read so far is kept.'
