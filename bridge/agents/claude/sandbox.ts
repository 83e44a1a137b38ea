import which from 'which'
import { z } from 'zod'
import type { Sandbox } from '#core/permissions/sandbox'
import { outputOf } from '../../base/output-of'
import type { CliInFolder } from '../backend'
import { namespacesRefused } from '../sandbox-advice'

/** Claude looks only for the programs, and then every command fails if the system refuses them. */
export async function sandboxProblem({ environment }: CliInFolder): Promise<string | undefined> {
  if (process.platform === 'darwin') return undefined
  const isMissing = (program: string) => !which.sync(program, { path: environment.PATH ?? '', nothrow: true })
  if (['bwrap', 'socat'].some(isMissing)) return 'Install bubblewrap and socat (apt install bubblewrap socat)'
  const trial = '--unshare-user --unshare-net --unshare-pid --ro-bind / / --proc /proc true'.split(' ')
  return outputOf('bwrap', trial, { env: environment, timeout: 10_000 }).then(
    () => undefined,
    namespacesRefused,
  )
}

export const sandboxSettings = ({ writable, readOnly, unreadable, readable }: Sandbox) => ({
  enabled: true,
  failIfUnavailable: true,
  autoAllowBashIfSandboxed: true,
  network: { strictAllowlist: true },
  filesystem: {
    disabled: false,
    allowWrite: writable,
    denyWrite: readOnly,
    denyRead: unreadable,
    allowRead: readable,
  },
})

const Unbroken = z.object({
  effective: z.object({
    sandbox: z.object({ enabled: z.literal(true), excludedCommands: z.tuple([]).optional() }),
  }),
})

/** Whether the CLI's answer to `get_settings` says that its sandbox holds every command. */
export const holdsEveryCommand = (settings: unknown) => Unbroken.safeParse(settings).success
