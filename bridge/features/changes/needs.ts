import type { Needs } from '../../chats/kernel'
import type { Verdicts } from './verdicts'

export type ChangesNeeds = Needs<
  'dataFolder' | 'projects' | 'environments' | 'settings' | 'browsers' | 'chats' | 'sessions' | 'callChanges'
>
export type WithVerdicts = ChangesNeeds & { verdicts: Verdicts }
