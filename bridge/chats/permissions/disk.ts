// What `decide()` needs from the disk to know the secret and protected files that a call does not name.
// A decision is made at once, so all of this is synchronous, and bounded.
import { spawnSync } from 'node:child_process'
import { readFileSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Disk } from '#core/permissions/types'
import { isInside, namesIn, realPath } from '../../base/paths'
import type { Environment } from '../../projects/environments'
import { secretsBelow } from './find-files'

const largestSecretBytes = 2 ** 20
const listingWithinMs = 1000

/** For one turn of a chat that works in `tree`. */
export function diskOf(tree: string, environment: Environment): Disk {
  /** A call is judged several times over before it runs. */
  const outputs = new Map<string, string | undefined>()

  /** If the program refuses the arguments, it will refuse the agent's command too. */
  function outputOf(cwd: string, [program = '', ...args]: string[]): string | undefined {
    const key = JSON.stringify([cwd, program, args])
    if (outputs.has(key)) return outputs.get(key)
    const guards = program === 'git' ? ['-c', 'core.fsmonitor=false', '--no-optional-locks'] : []
    const options = { cwd, env: environment, timeout: listingWithinMs, maxBuffer: 2 ** 24 }
    const { stdout, error } = spawnSync(program, [...guards, ...args], {
      ...options,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'ignore'],
    })
    if (outputs.size === 0) setImmediate(() => outputs.clear())
    outputs.set(key, error ? undefined : stdout)
    return outputs.get(key)
  }

  function findHooks(): string[] {
    const named = outputOf(tree, ['git', 'rev-parse', '--git-path', 'hooks'])?.trimEnd()
    if (!named) return []
    const folder = resolve(tree, named)
    // Hooks may lie among other files, as with `core.hooksPath=.`.
    const paths = isInside(folder, tree) ? [] : [folder]
    const hooks = (namesIn(folder) ?? []).filter((name) => /^(pre|post|prepare|commit)-[a-z-]+$/.test(name))
    return [...paths, ...hooks.map((name) => join(folder, name))].flatMap((path) => realPath(path) ?? [])
  }

  let hooks: string[] | undefined
  return { secretsBelow, holdsAny, outputOf, gitHooks: () => (hooks ??= findHooks()) }
}

function holdsAny(file: string, words: string[]): boolean {
  try {
    const stats = statSync(file)
    // Reading a pipe would hang, and some password managers serve `.env` through one.
    if (!stats.isFile() || stats.size > largestSecretBytes) return true
    // Without its zero bytes, UTF-16 text has the same words.
    const text = readFileSync(file, 'latin1').replaceAll('\0', '').toLowerCase()
    return words.some((word) => text.includes(word.toLowerCase()))
  } catch {
    return true
  }
}
