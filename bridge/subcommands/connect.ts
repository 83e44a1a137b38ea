import { createInterface } from 'node:readline/promises'
import { structuredPatch } from 'diff'
import which from 'which'
import { visible } from '#core/text/visible'
import { claude } from '../connect/claude'
import type { Client, Setup } from '../connect/client'
import { codex } from '../connect/codex'
import { applyEdit, planEdits, type FileEdit } from '../connect/config-files'
import { copilot } from '../connect/copilot'
import { cursor } from '../connect/cursor'
import { gemini } from '../connect/gemini'
import { opencode } from '../connect/opencode'
import { openDataFolder } from '../base/data-folder'
import { packageFile } from '../base/package-file'
import { existingFolder, workTreeOf } from '../projects/locate'
import { isInside, realPath } from '../base/paths'
import { Projects } from '../projects/projects'

const clients = new Map<string, Client>(Object.entries({ claude, codex, opencode, copilot, gemini, cursor }))

interface Options {
  project?: boolean
  remove?: boolean
  yes?: boolean
}

export async function connect(
  name: string,
  { project: shared, remove = false, yes }: Options,
): Promise<void> {
  const client = clients.get(name.toLowerCase())
  if (!client)
    throw new Error(`There is no client named ${name}. Choose from: ${[...clients.keys()].join(', ')}`)
  const dataFolder = openDataFolder().path
  const here = existingFolder('.')
  const known = new Projects(dataFolder).containing(here)?.path
  // In a linked worktree, the files to commit are that worktree's.
  const tree = workTreeOf(here)
  const root = known && isInside(tree ?? known, known) ? known : (tree ?? here)
  const setup: Setup = shared
    ? { project: root, remove, vibeward: { command: 'vibeward', args: [], env: {} } }
    : { project: undefined, remove, vibeward: thisVibeward(dataFolder) }

  const changes = client.changes(setup)
  const edits = planEdits(changes, setup)
  const files = [...new Set(changes.map(({ file }) => file))].join(' and ')
  if (edits.length === 0)
    return console.log(
      `${client.name} is ${remove ? 'not' : 'already'} connected in ${files}. Nothing was changed.`,
    )

  for (const edit of edits) console.log(`${visible(described(edit))}\n`)
  if (!yes && !(await confirmed())) {
    process.exitCode = 1
    return console.log('Nothing was changed.')
  }
  // Planned anew: a running client may have written its config while the person was reading.
  for (const edit of planEdits(changes, setup)) applyEdit(edit, setup)
  if (remove) return console.log(`${client.name} is no longer connected.`)
  console.log(`${client.name} is connected. ${client.nextStep(setup)}`)
  if (shared && !which.sync('vibeward', { nothrow: true }))
    console.log(
      'This config runs "vibeward", which is not on your PATH. Install it, or connect without --project.',
    )
  if (!known)
    console.log('This folder is in no Vibeward project yet. Run vibeward in a project to give it a map.')
}

/** By whole paths, since an editor started from the desktop lacks the shell's PATH and variables. */
function thisVibeward(dataFolder: string): Setup['vibeward'] {
  // The link on PATH outlives an upgrade of Node; the file behind it may not.
  const link = which.sync('node', { nothrow: true })
  return {
    command: link && realPath(link) === realPath(process.execPath) ? link : process.execPath,
    args: [packageFile('dist/bridge/cli.js')],
    env: { VIBEWARD_HOME: dataFolder },
  }
}

/** With no lines around the change: those may hold other servers' keys. */
function described({ file, before, after }: FileEdit): string {
  const { hunks } = structuredPatch('', '', before ?? '', after ?? '', '', '', { context: 0 })
  const lines = hunks.flatMap((hunk) => hunk.lines).filter((line) => !line.startsWith('\\'))
  const verb = before === undefined ? 'Create' : after === undefined ? 'Delete' : 'Change'
  return [`${verb} ${file}:`, ...lines.map((line) => `${line[0]} ${line.slice(1).trimEnd()}`)].join('\n')
}

async function confirmed(): Promise<boolean> {
  if (!process.stdin.isTTY)
    throw new Error('Nothing was changed: there is no terminal to confirm on. Add --yes to make this change.')
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  // Ctrl+C and Ctrl+D close it with no answer.
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')))
  const answer = await Promise.race([terminal.question('Make this change? [y/N] ').catch(() => ''), closed])
  terminal.close()
  return /^y(es)?$/i.test(answer.trim())
}
