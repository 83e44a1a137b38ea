import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { shellWord } from '#core/text/shell-word'
import { withScratchFolder } from '../../base/files'
import { signalProcess } from '../../base/process-groups'
import { withGitSettings } from '../git'
import type { Repository } from './repository'

/** Of what the hooks printed, from its end. */
const shownBytes = 16 * 1024
const commandLine = (args: string[]) => ['git', ...args.map(shellWord)].join(' ')

interface HookedStep {
  /** A commit or merge that the person asked for. */
  command: string[]
  /** The git commands that take it back if it fails. */
  undo: string[][]
  /** Those that follow it if it succeeds. They may fail. */
  finish?: string[][]
  /** Ends git and its hooks, and takes the step back. */
  stopped?: AbortSignal
}

/**
 * Runs git with the person's hooks, which may take minutes. A shell of its own sees the step through or takes it
 * back, and writes to a file, so that it is never left half done when the bridge ends meanwhile.
 */
export async function runHookedStep(repository: Repository, folder: string, step: HookedStep) {
  const { command, undo, finish = [], stopped } = step
  const script = [
    // Asked to end, as at logout, the shell still takes the step back.
    'trap : HUP INT TERM',
    `${commandLine([...(await hookOptions(repository, folder)), ...command])} && {`,
    finish.map(commandLine).join(' && '),
    'exit 0; }',
    undo.map(commandLine).join(' && '),
    'exit 1',
  ].join('\n')
  const env = withGitSettings(repository.environment, { 'core.fsmonitor': 'false' })
  const output = await withScratchFolder((scratch) => open(join(scratch, 'output'), 'a+'))
  try {
    stopped?.throwIfAborted()
    const shell = spawn('/bin/sh', ['-c', script], {
      cwd: folder,
      env: { ...env, GIT_TERMINAL_PROMPT: '0' },
      detached: true,
      stdio: ['ignore', output.fd, output.fd],
    })
    const stop = () => signalProcess(-shell.pid!, 'SIGTERM')
    stopped?.addEventListener('abort', stop)
    await once(shell, 'exit').finally(() => stopped?.removeEventListener('abort', stop))
    if (shell.exitCode === 0) return
    stopped?.throwIfAborted()
    const { size } = await output.stat()
    const { buffer, bytesRead } = await output.read(Buffer.alloc(shownBytes), {
      position: Math.max(0, size - shownBytes),
    })
    throw new Error(`git ${command[0]} failed: ${buffer.toString('utf8', 0, bytesRead).trim()}`)
  } finally {
    await output.close()
  }
}

/**
 * Hook managers such as husky set `core.hooksPath` to a folder in the tree that is ignored, whole or in part.
 * A worktree lacks it, and git would skip the hooks without a word. So the project's own are run.
 */
async function hookOptions(repository: Repository, folder: string): Promise<string[]> {
  if (folder === repository.root) return []
  const hooks = await hooksFolderOf(repository)
  return existsSync(hooks) ? ['-c', `core.hooksPath=${hooks}`] : []
}

export async function hooksFolderOf({ git, root }: Repository): Promise<string> {
  return resolve(root, (await git.text(['rev-parse', '--git-path', 'hooks'], { hooks: true })).trim())
}
