import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { limits, refuseOver } from '#core/protocol/limits'
import { someOf } from '#core/text/lists'
import { readManifest } from '../../agents/plugin-manifest'
import { filesOf, isCode, isPrompt, untilChanged } from './plugin-files'
import { selfStartingIn } from './self-starting'

export interface Plugin {
  name: string
  folder: string
  /** Changes with anything that a CLI reads of it. */
  stamp: string
  /** Absent if nothing in it runs by itself. */
  runs?: {
    /** Of its commands and code, wherever the plugin lies: a worktree's copy has the same. */
    digest: string
    /** What it would run, worded to follow "This chat …". */
    phrases: string[]
  }
}

const longestPhrase = 5000
const mostFilesNamed = 5

const digestOf = (content: string | Buffer) => createHash('sha256').update(content).digest('hex')
const contentOf = untilChanged((root, path) => digestOf(readFileSync(join(root, path))))

/** Throws, saying what is wrong with it. It is read before every turn, so that no change goes unseen. */
export function readPlugin(folder: string): Plugin {
  const manifest = readManifest(folder)
  const { name } = manifest
  const files = filesOf(folder, manifest)
  const parts = selfStartingIn(folder, manifest, files)
  const words = new Set(parts.flatMap(({ command }) => command.split(/[\s"'/;|&()]+/)))
  const code = files.filter((file) => isCode(file) || words.has(basename(file.path)))
  const read = [...code, ...files.filter(({ path }) => isPrompt(path))]
  const stamp = digestOf(JSON.stringify([manifest, parts, read]))
  if (parts.length === 0) return { name, folder, stamp }

  const bytes = code.reduce((sum, { size }) => sum + size, 0)
  refuseOver(limits.pluginCodeBytes, bytes, 'Its code')
  const digest = digestOf(
    JSON.stringify([name, parts, code.map((file) => [file.path, contentOf(folder, file)])]),
  )
  const phrases = parts.map(({ what, command }) => {
    if (command.length + what.length > longestPhrase)
      throw new Error(`Its ${what.slice(0, 100)} is too long to show. Move the command into a script.`)
    return `runs the plugin ${name}'s ${what}: ${command}`
  })
  const named = someOf(
    code.map(({ path }) => path),
    mostFilesNamed,
  )
  if (named) phrases.push(`runs the plugin ${name}'s code as it is now (${digest.slice(0, 8)}): ${named}`)
  return { name, folder, stamp, runs: { digest, phrases: [...new Set(phrases)] } }
}
