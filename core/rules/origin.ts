import type { Check, MapNode } from '../map/records'

export type Origin = NonNullable<MapNode['origin']>

/** Text on its way to becoming a rule, with whatever else is known of that rule. */
export interface Clipping {
  projectId: string
  text: string
  origin?: Origin
  name?: string
  globs?: string[]
  checks?: Check[]
}

export function turnAddress({ chatId, turn }: Origin): string {
  return `/chats/${encodeURIComponent(chatId)}?turn=${encodeURIComponent(turn)}`
}
