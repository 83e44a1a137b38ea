import { isDeepStrictEqual } from 'node:util'
import { settingKeys } from '../agents/backends'
import type { SettingsStore } from '../settings/settings-store'

/** Restored without `--trust`. Other settings may widen permissions, name programs or start turns. */
const harmless =
  /^(adapter$|language$|(ui|keymaps|chat\.window|rules|diff)\.|agent\.(default_|utility_|subagent\.|warm\.|token_usage\.))/

/** What is set here stays. Gives the keys that wait for trust. */
export function restoreSettings(backed: SettingsStore, here: SettingsStore, withTrust: boolean): string[] {
  const keys = settingKeys().filter(
    (key) => here.setBy(key) === 'default' && !isDeepStrictEqual(backed.get(key), here.get(key)),
  )
  const heldBack = withTrust ? [] : keys.filter((key) => !harmless.test(key))
  for (const key of keys) if (!heldBack.includes(key)) here.store(key, backed.get(key))
  return heldBack
}

/** The same for one project's own settings, whose id here may be another than in the backup. */
export function restoreProjectSettings(
  backed: Readonly<Record<string, unknown>>,
  here: SettingsStore,
  projectId: string,
  withTrust: boolean,
): string[] {
  const keys = Object.keys(backed).filter((key) => !(key in here.ofProject(projectId)))
  const heldBack = withTrust ? [] : keys.filter((key) => !harmless.test(key))
  for (const key of keys) if (!heldBack.includes(key)) here.store(key, backed[key], projectId)
  return heldBack
}
