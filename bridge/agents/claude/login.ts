import { outputOf } from '../../base/output-of'
import type { CliInFolder } from '../backend'
import { Account, payerOf, withoutDeclinedKey } from './payer'

/** `claude auth status` exits with 1 when it has neither a login nor a key. It does not try the key. */
export async function checkLogin({ executable, cwd, environment }: CliInFolder): Promise<string | undefined> {
  try {
    const options = { cwd, env: withoutDeclinedKey(environment), timeout: 10_000 }
    return payerOf(Account.parse(JSON.parse(await outputOf(executable, ['auth', 'status'], options))))
  } catch (error) {
    if ((error as { code?: unknown }).code === 1)
      throw new Error('Claude Code is not logged in. Run "claude auth login" in a terminal.')
    throw new Error('Claude Code did not say whether it is logged in. Run "claude auth status" to see why.')
  }
}
