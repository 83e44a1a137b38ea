import type { PermissionMode } from './types'

export const modeNames: Record<PermissionMode, string> = {
  default: 'By the lists',
  acceptEdits: 'Accept edits',
  plan: 'Plan',
  auto: 'Auto',
  dontAsk: 'Never ask',
  bypassPermissions: 'Bypass',
}
