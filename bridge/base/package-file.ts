import { fileURLToPath } from 'node:url'

/** A file that ships with Vibeward. Built or not, this module lies two folders below the package's root. */
export function packageFile(path: string): string {
  const root = '../../'
  return fileURLToPath(new URL(root + path, import.meta.url))
}
