import { readFile } from 'node:fs/promises'
import { isSecretFile } from '#core/permissions/secret-files'
import { realPath } from '../../base/paths'
import type { ContentStore } from '../../git/calls/content-store'
import { linesIn, type NetChange } from '../../git/calls/net-changes'
import { statsOf } from '../../git/calls/version'

// A secret's text also gets into files with ordinary names: a script copies it, or the agent pastes a key.

interface Secrets {
  /** Where the secret files really are, since `.env` may be a link. */
  files: Set<string>
  /** Whether a diff has one of their lines, or one of their keys. It is bytes, one a character. */
  showIn(diff: string): boolean
}

const largestBytes = 256 * 1024

/** Long words with a digit, as keys and tokens are. */
const keysIn = (line: string) => line.match(/[\w+/-]{16,}/g)?.filter((word) => /\d/.test(word)) ?? []

/** Of these secret files as they are, and of those that the changes replaced. */
export async function secretsIn(
  store: ContentStore,
  paths: string[],
  changes: NetChange[],
): Promise<Secrets> {
  const files = new Set(paths.flatMap((path) => realPath(path) ?? []))
  const telling = new Set<string>()
  function learn(lines: string[] = []): void {
    for (const line of lines.map((each) => each.trim())) {
      if (/^[^#].*[=:]\s*\S/.test(line)) telling.add(line)
      for (const key of keysIn(line)) telling.add(key)
    }
  }

  for (const path of files) {
    const stats = statsOf(path)
    if (stats?.isFile() && stats.size <= largestBytes)
      learn((await readFile(path, 'latin1').catch(() => '')).split('\n'))
  }
  for (const { path, from = path, before } of changes)
    if (before && before.size <= largestBytes && (files.has(from) || isSecretFile(from)))
      learn(linesIn(store, before))

  const tells = (line: string) => [line.trim(), ...keysIn(line)].some((each) => telling.has(each))
  return {
    files,
    showIn: (diff) => telling.size > 0 && diff.split('\n').some((line) => tells(line.slice(1))),
  }
}
