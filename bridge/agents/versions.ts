import { outputOf } from '../base/output-of'
import { realPath } from '../base/paths'
import type { Environment } from '../projects/environments'

export interface Requirement {
  name: string
  /** The oldest version that can be held to permissions. */
  oldestVersion: string
  installCommand: string
  /** The CLI's own, for a copy that no package manager installed. */
  updateCommand?: string
}

/** A command for another kind of install would add a second copy, and leave the old one first on PATH. */
export function updateCommandFor({ installCommand, updateCommand }: Requirement, executable: string): string {
  const path = realPath(executable) ?? executable
  const formula = /\/(?:Caskroom|Cellar)\/([^/]+)/.exec(path)?.[1]
  if (formula) return `brew upgrade ${formula}`
  const name = /^npm install -g (\S+)$/.exec(installCommand)?.[1]
  const manager = /\/\.?(bun|pnpm)\//.exec(path)?.[1]
  if (name && manager) return `${manager} add -g ${name}@latest`
  if (name && path.includes('/lib/node_modules/')) return `npm install -g ${name}@latest`
  return updateCommand ?? installCommand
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
export function versionProblem(requirement: Requirement, executable: string, printed: string) {
  const { name, oldestVersion } = requirement
  const version = versionIn(printed)
  if (!version || !isOlder(version, oldestVersion)) return undefined
  return `${name} ${version} is too old: Vibeward needs ${oldestVersion} or newer. Update it (${updateCommandFor(requirement, executable)}), then send again.`
}

/** An old CLI refuses our arguments before it says what it is, so a failed start asks it. */
export async function installedVersionProblem(
  requirement: Requirement,
  { executable, environment }: { executable: string; environment: Environment },
): Promise<string | undefined> {
  const printed = await outputOf(executable, ['--version'], { env: environment, timeout: 5000 }).catch(
    () => '',
  )
  return versionProblem(requirement, executable, printed)
}
