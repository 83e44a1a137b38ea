import { outputOf } from '../../base/output-of'
import type { Place } from '../backend'

/** `claude auth status` exits with 1 when it has neither a login nor a key. It does not try the key. */
export async function checkLogin({ executable, cwd, environment }: Place): Promise<void> {
  const asking = outputOf(executable, ['auth', 'status'], {
    cwd,
    env: environment,
    timeout: 10_000,
  })
  await asking.catch(({ code }: { code?: unknown }) => {
    if (code === 1) throw new Error('Claude Code is not logged in. Run "claude auth login" in a terminal.')
    throw new Error('Claude Code did not say whether it is logged in. Run "claude auth status" to see why.')
  })
}
