import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { limits } from '#core/protocol/limits'
import { isInside } from '../../base/paths'
import { pathsIn, type Manifest } from '../../agents/plugin-manifest'

export interface PluginFile {
  /** From the plugin's folder. */
  path: string
  size: number
  isExecutable: boolean
  /** Differs after every write. */
  stamp: string
}

/** Too large to go through before every turn. Their lock files stand for them. */
const installedFolders = new Set(['.git', 'node_modules', '.venv', 'venv', '__pycache__'])

/** Links are followed, as the CLIs follow them. */
export function filesOf(root: string, manifest: Manifest): PluginFile[] {
  const commands = ['commands', ...pathsIn(manifest.commands)]
  const holdsPrompts = (folder: string) =>
    existsSync(join(root, folder, 'SKILL.md')) ||
    commands.some((path) => isInside(path, folder)) ||
    [...commands, ...pathsIn(manifest.skills)].some((path) => isInside(folder, path))
  const files: PluginFile[] = []
  const folders = ['']
  const entered = new Set([realpathSync.native(root)])
  for (const folder of folders) {
    for (const name of readdirSync(join(root, folder)).sort()) {
      const path = folder + name
      const found = statSync(join(root, path), { throwIfNoEntry: false })
      if (found?.isFile()) {
        const { size, mode, ino, ctimeMs } = found
        files.push({ path, size, isExecutable: (mode & 0o111) !== 0, stamp: `${ino} ${size} ${ctimeMs}` })
      } else if (found?.isDirectory() && (!installedFolders.has(name) || holdsPrompts(path))) {
        const real = realpathSync.native(join(root, path))
        if (real === join(root, path) || !entered.has(real)) folders.push(`${path}/`)
        entered.add(real)
      }
      if (files.length + folders.length > limits.pluginFiles)
        throw new Error(`It holds more than ${limits.pluginFiles} files and folders, which is the limit.`)
    }
  }
  return files
}

const codeEndings = /\.([cm]?[jt]sx?|py|sh|bash|zsh|fish|rb|pl|php|lua|go|rs|ps1|wasm|jar|node|so|mcpb|dxt)$/i
const dependencyLists =
  /(^|\/)(package(-lock)?\.json|pnpm-lock\.yaml|requirements\.txt|pyproject\.toml|go\.mod|\w+\.lock)$/

/**
 * Whether a change to this file needs consent again. Logs and databases that a server writes beside itself do not, or
 * every turn would ask.
 */
export function isCode({ path, isExecutable }: PluginFile): boolean {
  return !isPrompt(path) && (isExecutable || codeEndings.test(path) || dependencyLists.test(path))
}

export const isPrompt = (path: string) => /\.md$/i.test(path)

/** Caches the result of `read` for each file until the file changes. */
export function untilChanged<Value>(read: (root: string, path: string) => Value) {
  const known = new Map<string, { stamp: string; value: Value }>()
  return (root: string, { path, stamp }: PluginFile): Value => {
    const key = `${root}\0${path}`
    const earlier = known.get(key)
    const value = earlier?.stamp === stamp ? earlier.value : read(root, path)
    known.set(key, { stamp, value })
    return value
  }
}
