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
  /** Whether a latin1 diff holds one of their lines, keys or passwords. */
  showIn(diff: string): boolean
}

const largestBytes = 256 * 1024

/** Long words with a digit, as keys and tokens are. */
const keysIn = (line: string) => line.match(/[\w+/-]{16,}/g)?.filter((word) => /\d/.test(word)) ?? []

/** What a line sets a secret's name to, or gives as an address's password. Shorter ones would be found in any text. */
function passwordsIn(line: string): string[] {
  const [, double, single, bare] =
    /(?:pass|pwd|pin|secret|token|key|auth)[\w-]{0,20}["']?\s*[=:]\s*(?:"([^"]*)|'([^']*)|(\S*))/i.exec(
      line,
    ) ?? []
  return [double ?? single ?? bare ?? '', /:\/\/[^\s/:]*:([^\s/@]+)@/.exec(line)?.[1] ?? ''].filter(
    (value) => value.length >= 4 && !/^(true|false|null|none)$/i.test(value),
  )
}

/** The secret itself, and its URL, hex and Base64 encodings. */
function spellingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret, 'latin1')
  // Base64 goes by groups of three bytes, which may start anywhere in it.
  const grouped = [0, 1, 2].map((at) => bytes.subarray(at, bytes.length - ((bytes.length - at) % 3)))
  const encoded = [bytes.toString('hex'), ...grouped.map((each) => each.toString('base64'))]
  return [secret, encodeURIComponent(bytes.toString()), ...encoded]
}

/** Collects the secrets in these files, and in the earlier versions of secret files that the turn changed. */
export async function secretsIn(
  store: ContentStore,
  paths: string[],
  changes: NetChange[],
): Promise<Secrets> {
  const files = new Set(paths.flatMap((path) => realPath(path) ?? []))
  const secretTexts = new Set<string>()
  const passwords = new Set<string>()
  function learn(lines: string[] = []): void {
    for (const line of lines.map((each) => each.trim())) {
      if (/^[^#].*[=:]\s*\S/.test(line)) secretTexts.add(line)
      for (const key of keysIn(line)) secretTexts.add(key)
      for (const spelling of passwordsIn(line).flatMap(spellingsOf)) if (spelling) passwords.add(spelling)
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

  const hasSecret = (line: string) => [line.trim(), ...keysIn(line)].some((each) => secretTexts.has(each))
  return {
    files,
    showIn: (diff) =>
      [...passwords].some((password) => diff.includes(password)) ||
      (secretTexts.size > 0 && diff.split('\n').some((line) => hasSecret(line.slice(1)))),
  }
}
