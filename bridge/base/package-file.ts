import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

// Built or not, this module lies two folders below the root of the package, or of the bridge's own copy of it.
const root = join(fileURLToPath(import.meta.url), '../../..')

/** The file in such a copy that says where the package is installed. */
export const originName = 'installed-at'
export const isOwnCopy = existsSync(join(root, originName))
const installedAt = isOwnCopy ? readFileSync(join(root, originName), 'utf8') : root

/** A file of the installed package, for other programs to use. An update replaces it. */
export const packageFile = (path: string) => join(installedAt, path)

/** A file of the build that is running, from `dist/`. */
export const builtFile = (path: string) => join(root, 'dist', path)
