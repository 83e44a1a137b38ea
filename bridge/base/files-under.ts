import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'

/** The plain files in a folder that may not exist, with forward slashes. Links are not followed. */
export function* filesUnder(
  root: string,
  takes: (path: string) => boolean = () => true,
  from = '',
): Generator<string> {
  if (!statSync(join(root, from), { throwIfNoEntry: false })?.isDirectory()) return
  for (const entry of readdirSync(join(root, from), { withFileTypes: true })) {
    const path = from + entry.name
    if (!takes(path)) continue
    if (entry.isDirectory()) yield* filesUnder(root, takes, `${path}/`)
    else if (entry.isFile()) yield path
  }
}
