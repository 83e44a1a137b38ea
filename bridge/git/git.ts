import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createWriteStream } from 'node:fs'
import { resolve } from 'node:path'
import { buffer, text } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import type { Environment } from '../projects/environments'

// A repository's configuration must not get to run programs behind the person's back.
const guards = ['-c', 'core.fsmonitor=false', '--no-optional-locks']
const noHooks = ['-c', 'core.hooksPath=/dev/null']
// Overrides the person's git settings that would change the output that we parse.
const plainOutput = [
  'core.quotePath=false',
  'log.showSignature=false',
  'diff.suppressBlankEmpty=false',
].flatMap((setting) => ['-c', setting])
const diffGuards = ['--no-ext-diff', '--no-textconv', '--no-color']
const printsDiffs = new Set(['diff', 'diff-tree', 'diff-index', 'diff-files', 'log', 'show'])

/** A partial clone would ask its server for each object that is missing. */
export const offline = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' }

export interface GitOptions {
  input?: string | Uint8Array
  environment?: Environment
  /** Exit codes besides 0 that are no failure. */
  okCodes?: number[]
  /** Only for a commit or merge that the person asked for. */
  hooks?: boolean
  /** A file for the output, which is then not held in memory. */
  into?: string
}

/** The one way to run git. Make one only for a trusted project: clean filters still run. */
export class Git {
  constructor(
    readonly folder: string,
    private readonly environment: Environment,
  ) {}

  /** For another worktree of the same repository. */
  in(folder: string): Git {
    return new Git(folder, this.environment)
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString()
  }

  /** The id of what a name such as `HEAD` stands for. Undefined if it stands for nothing. */
  async idOf(name: string): Promise<string | undefined> {
    return (
      (await this.text(['rev-parse', '--verify', '--quiet', name], { okCodes: [1, 128] })).trim() || undefined
    )
  }

  async bytes([command = '', ...args]: string[], options: GitOptions = {}): Promise<Buffer> {
    const guarded = [
      ...guards,
      ...(options.hooks ? [] : noHooks),
      command,
      ...(printsDiffs.has(command) ? diffGuards : []),
      ...args,
    ]
    const env = { ...this.environment, GIT_TERMINAL_PROMPT: '0', ...options.environment }
    const child = spawn('git', [...plainOutput, ...guarded], { cwd: this.folder, env })
    await once(child, 'spawn').catch(() => {
      throw new Error(`git could not be started in ${this.folder}. Is it installed, and is the folder there?`)
    })
    child.stdin.on('error', () => {}).end(options.input)
    const [output, complaint] = await Promise.all([
      options.into
        ? pipeline(child.stdout, createWriteStream(options.into, { mode: 0o600 })).then(() => Buffer.alloc(0))
        : buffer(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ])
    if (![0, ...(options.okCodes ?? [])].includes(child.exitCode ?? -1))
      throw new Error(`git ${command} failed: ${complaint.trim() || output.toString().trim()}`)
    return output
  }
}

/** Adds settings after those that the environment gives git already, such as a container's `safe.directory`. */
export function withGitSettings(environment: Environment, settings: Record<string, string>): Environment {
  let count = Number(environment.GIT_CONFIG_COUNT ?? 0)
  const added: Environment = {}
  for (const [key, value] of Object.entries(settings)) {
    added[`GIT_CONFIG_KEY_${count}`] = key
    added[`GIT_CONFIG_VALUE_${count++}`] = value
  }
  return { ...environment, ...added, GIT_CONFIG_COUNT: String(count) }
}

/** A branch or commit name from outside, made safe to pass as an argument. */
export function revision(name: string): string {
  if (name === '' || name.startsWith('-')) throw new Error(`"${name}" is not a git revision.`)
  return name
}

export const pathFrom = async (git: Git, ...query: string[]) =>
  resolve(git.folder, (await git.text(['rev-parse', ...query])).replace(/\n$/, ''))

/** The variables with which git writes new objects into `folder`, and only reads the repository's own. */
export async function objectsIn(folder: string, git: Git): Promise<Environment> {
  const theirs = await pathFrom(git, '--git-path', 'objects')
  return { GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(theirs) }
}
