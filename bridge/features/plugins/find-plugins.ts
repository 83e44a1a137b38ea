import { existsSync, readdirSync, statSync } from 'node:fs'
import { basename, isAbsolute, join, resolve } from 'node:path'
import { messageOf } from '#core/text/message-of'
import type { SettingsReader } from '../../agents/backend'
import { packageFile } from '../../base/package-file'
import { workTreeOf } from '../../projects/locate'
import { displayPath, expandHome, isInside, realPath } from '../../base/paths'
import { readPlugin, type Plugin } from './plugin'

export const bundled: Plugin = {
  name: 'vibing-nvim',
  folder: packageFile('bridge/features/plugins/bundled'),
  stamp: '',
}

export interface FoundPlugins {
  plugins: Plugin[]
  problems: string[]
}

/** The plugins of a chat that runs in `cwd`: ours, the working directory's, the project's, then `extra`. */
export function findPlugins(root: string, cwd: string, settings: SettingsReader): FoundPlugins {
  // The bundled skills call our MCP tools, so they are left out when those are off.
  const withOurs = settings.get('agent.plugins.self') && settings.get('mcp.enabled')
  const found: FoundPlugins = { plugins: withOurs ? [bundled] : [], problems: [] }
  const tree = workTreeOf(cwd)
  const bases = [...new Set([cwd, tree && !isInside(tree, root) ? tree : root, root])]
  const shown = (folder: string) => displayPath(root, folder)

  function add(folder: string, isPersonal = false): void {
    try {
      if (!existsSync(folder)) throw new Error('There is no such folder.')
      const plugin = readPlugin(realPath(folder) ?? folder)
      const earlier = found.plugins.find(({ name }) => name === plugin.name)
      if (!earlier) found.plugins.push(isPersonal ? { ...plugin, runs: undefined } : plugin)
      // A worktree's copy is meant to take the place of the project's.
      else if (basename(earlier.folder) !== basename(plugin.folder))
        throw new Error(`The one in ${shown(earlier.folder)} is named ${plugin.name} too, and comes first.`)
    } catch (error) {
      found.problems.push(`The plugin in ${shown(folder)} was not loaded. ${messageOf(error)}`)
    }
  }

  for (const parent of new Set(bases.map((base) => projectFolder(base, settings)))) {
    try {
      for (const folder of parent ? activeIn(parent) : []) add(folder)
    } catch (error) {
      found.problems.push(`The project's plugins were not loaded. ${messageOf(error)}`)
    }
  }
  for (const written of settings.get('agent.plugins.extra').map(expandHome).filter(Boolean)) {
    const candidates = bases.map((base) => resolve(base, written))
    const folder = candidates.find((each) => existsSync(each)) ?? resolve(cwd, written)
    const inProject = bases.some(
      (base) => isInside(base, folder) || isInside(base, realPath(folder) ?? folder),
    )
    // A plugin outside the project needs no consent: the person named it, and no pull or clone can change it.
    add(folder, isAbsolute(written) && !inProject)
  }
  return found
}

export function projectFolder(base: string, settings: SettingsReader): string | undefined {
  const written = settings.get('agent.plugins.project_dir')
  return written ? resolve(base, expandHome(written)) : undefined
}

function activeIn(parent: string): string[] {
  return (existsSync(parent) ? readdirSync(parent).sort() : [])
    .filter((name) => !/^[_.]/.test(name))
    .map((name) => join(parent, name))
    .filter((folder) => !existsSync(folder) || statSync(folder).isDirectory())
}
