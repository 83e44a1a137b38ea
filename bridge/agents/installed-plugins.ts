import { join } from 'node:path'
import { z } from 'zod'
import { jsonIfAny } from '../base/files'
import { claudeFolder } from './claude-folder'
import type { Environment } from '../projects/environments'

const Install = z.object({ installPath: z.string(), projectPath: z.string().optional() })
// The first version of the file had one install for each plugin.
const Installed = z.object({ plugins: z.record(z.string(), z.union([z.array(Install), Install])) })
const Switches = z.object({ enabledPlugins: z.record(z.string(), z.unknown()) })

/** The plugins that the person has installed in Claude Code for this project, less those switched off. */
export function installedPlugins(root: string, environment: Environment): { name: string; folder: string }[] {
  const home = claudeFolder(environment)
  const switches = [
    join(root, '.claude/settings.local.json'),
    join(root, '.claude/settings.json'),
    join(home, 'settings.json'),
  ].map((path) => jsonIfAny(path, Switches)?.enabledPlugins ?? {})
  const installed = jsonIfAny(join(home, 'plugins/installed_plugins.json'), Installed)?.plugins ?? {}
  return Object.entries(installed).flatMap(([id, installs]) => {
    const install = [installs].flat().find(({ projectPath = root }) => projectPath === root)
    const isOff = switches.find((some) => id in some)?.[id] === false
    return install && !isOff ? [{ name: id.replace(/@.*/, ''), folder: install.installPath }] : []
  })
}
