import { outputOf } from '../base/output-of'
import type { Environment } from '../projects/environments'

export interface Requirement {
  name: string
  /** The oldest version that can be held to permissions. */
  oldestVersion: string
  installCommand: string
}

/** A build from source calls itself 0.0.0, which says nothing. */
export function versionIn(printed: string): string | undefined {
  const [version] = /\d+\.\d+\.\d+/.exec(printed) ?? []
  return version === '0.0.0' ? undefined : version
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0
}

/** What to tell the person, if `printed` names a version that is too old. */
export function versionProblem({ name, oldestVersion, installCommand }: Requirement, printed: string) {
  const version = versionIn(printed)
  if (!version || !isOlder(version, oldestVersion)) return undefined
  return `${name} ${version} is too old: Vibeward needs ${oldestVersion} or newer. Update it (${installCommand}), then send again.`
}

/** An old CLI refuses our arguments before it says what it is, so a failed start asks it. */
export async function installedVersionProblem(
  requirement: Requirement,
  { executable, environment }: { executable: string; environment: Environment },
): Promise<string | undefined> {
  const printed = await outputOf(executable, ['--version'], { env: environment, timeout: 5000 }).catch(
    () => '',
  )
  return versionProblem(requirement, printed)
}
