import type { Usage } from '#core/chat/reply/events'

/** What a turn's count starts from. */
export const noUsage = (): Usage => ({
  context: 0,
  requests: 0,
  subagentRequests: 0,
  cacheRead: 0,
  fresh: 0,
  output: 0,
})
