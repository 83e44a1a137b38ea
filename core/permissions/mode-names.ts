import type { PermissionMode } from './types'

export const modeNames: Record<PermissionMode, string> = {
  default: 'Ask before edits',
  acceptEdits: 'Accept edits',
  sandboxed: 'Sandboxed',
  plan: 'Plan',
  auto: 'Auto',
  dontAsk: 'Never ask',
  bypassPermissions: 'Bypass',
}
