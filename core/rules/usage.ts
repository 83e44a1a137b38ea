import { counted, figure } from '../text/numbers'

export const usageDays = 30

/** What one rule has done in the last `usageDays` days. */
export interface RuleUsage {
  sent: number
  /** Of all those times together. */
  tokens: number
  /** Writes and commands that its checks refused. */
  refused: number
  /** Turns that left it broken. */
  broken: number
}

export function describeUsage({ sent, tokens, refused, broken }: RuleUsage): string {
  return [
    sent > 0 ? `sent ${counted(sent, 'time')}, ${counted(tokens, 'token')}` : 'not sent',
    refused > 0 && `refused ${figure(refused)}`,
    broken > 0 && `left broken ${figure(broken)}`,
  ]
    .filter(Boolean)
    .join(' · ')
}
