import { isDeepStrictEqual } from 'node:util'
import { settingKeys } from '../agents/backends'
import type { SettingsStore } from '../settings/settings-store'

/** Restored without `--trust`. Other settings may widen permissions, name programs or start turns. */
const harmless =
  /^(adapter$|language$|(ui|keymaps|chat\.window|rules|diff)\.|agent\.(default_|utility_|subagent\.|warm\.|token_usage\.))/

/** What is set here stays. A project may have another id here than in the backup. Gives the keys that wait for trust. */
export function restoreSettings(
  backed: SettingsStore,
  here: SettingsStore,
  withTrust: boolean,
  project?: { backedId: string; id: string },
): string[] {
  const lacking = project
    ? Object.entries(backed.ofProject(project.backedId)).filter(
        ([key]) => !(key in here.ofProject(project.id)),
      )
    : settingKeys()
        .filter((key) => here.setBy(key) === 'default' && !isDeepStrictEqual(backed.get(key), here.get(key)))
        .map((key) => [key, backed.get(key)] as const)
  const heldBack = lacking.map(([key]) => key).filter((key) => !withTrust && !harmless.test(key))
  for (const [key, value] of lacking) if (!heldBack.includes(key)) here.store(key, value, project?.id)
  return heldBack
}
