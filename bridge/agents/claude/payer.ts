// Who pays for Claude's requests.
import { homedir } from 'node:os'
import { join } from 'node:path'
import { z } from 'zod'
import { jsonIfAny } from '../../base/files'
import type { Environment } from '../../projects/environments'

const KeyAnswers = z.object({ customApiKeyResponses: z.object({ rejected: z.array(z.string()) }) })

/** Claude asks once whether to use a key that it finds in the environment. With `-p` it ignores the answer. */
export function withoutDeclinedKey(environment: Environment): Environment {
  const { ANTHROPIC_API_KEY: key, ...others } = environment
  if (!key) return environment
  const file = join(environment.CLAUDE_CONFIG_DIR ?? environment.HOME ?? homedir(), '.claude.json')
  const declined = jsonIfAny(file, KeyAnswers)?.customApiKeyResponses.rejected
  // It remembers a key by its end.
  return declined?.includes(key.trim().slice(-20)) ? others : environment
}

const text = z.string().optional().catch(undefined)
export const Account = z.object({ apiKeySource: text, subscriptionType: text, apiProvider: text }).catch({})
export type Account = z.infer<typeof Account>

export function payerOf(account: Account, isUsingOverage = false): string | undefined {
  const { apiKeySource = 'none', subscriptionType, apiProvider = 'firstParty' } = account
  if (apiProvider !== 'firstParty') return apiProvider
  if (apiKeySource !== 'none') return apiKeySource === 'ANTHROPIC_API_KEY' ? apiKeySource : 'API key'
  return isUsingOverage ? 'extra usage' : subscriptionType && 'subscription'
}
