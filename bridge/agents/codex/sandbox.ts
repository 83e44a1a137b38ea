import { isInsideAny } from '#core/permissions/paths'
import type { Sandbox } from '#core/permissions/sandbox'
import { outputOf } from '../../base/output-of'
import type { CliInFolder } from '../backend'
import { namespacesRefused } from '../sandbox-advice'

export function sandboxProblem({ executable, environment }: CliInFolder): Promise<string | undefined> {
  const options = { cwd: '/', env: environment, timeout: 20_000 }
  return outputOf(executable, ['sandbox', '-P', ':read-only', '--', 'true'], options).then(
    () => undefined,
    namespacesRefused,
  )
}

/** A profile's `filesystem` table. The most specific path wins. */
export function filesystemOf(
  { writable, readOnly, unreadable, readable }: Sandbox,
  projectRoot: string,
): Record<string, string> {
  // A worktree's project may lie in the temporary folder, which is writable otherwise.
  const mainTree = isInsideAny(writable, projectRoot) ? [] : [projectRoot]
  const access = { write: writable, read: [...mainTree, ...readOnly, ...readable], deny: unreadable }
  return Object.fromEntries(
    Object.entries(access).flatMap(([kind, paths]) => paths.map((path) => [path, kind])),
  )
}

/** A profile of the person's, less its network and all that it makes writable. */
export function narrowed(table: object): object {
  const kept = Object.entries(table).filter(
    ([key, value]) => key !== 'network' && key !== 'workspace_roots' && value !== 'write',
  )
  return Object.fromEntries(
    kept.map(([key, value]: [string, unknown]) => [
      key,
      typeof value === 'object' && value ? narrowed(value) : value,
    ]),
  )
}
