import type { Needs } from '../../chats/kernel'

export type OrchestrationNeeds = Needs<
  | 'chats'
  | 'addresses'
  | 'turns'
  | 'sessions'
  | 'gate'
  | 'deliveries'
  | 'settings'
  | 'projects'
  | 'environments'
>
