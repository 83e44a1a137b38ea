import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { CommandOffer, JobKind } from '#core/protocol/worktree-jobs'
import { orUndefined } from '#core/text/or-undefined'
import { realPath } from '../../../base/paths'
import { textToCheck } from '../../../rules/checks/file-text'

// Commands that the project's files suggest. None runs before the person has made it their setting.

const sharedFile = '.vibing/worktrees.json'
const Shared = z.strictObject({ setup: z.string().optional(), run: z.string().optional() })
const Package = z.object({ scripts: z.record(z.string(), z.unknown()) })

/** Of each toolchain, the first whose lockfile is there. None of these commands changes its lockfile. */
const installs: Record<string, string>[] = [
  {
    'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
    'bun.lock': 'bun install --frozen-lockfile',
    'bun.lockb': 'bun install --frozen-lockfile',
    'yarn.lock': 'yarn install --frozen-lockfile',
    'package-lock.json': 'npm ci',
  },
  { 'uv.lock': 'uv sync --frozen', 'poetry.lock': 'poetry install', 'Pipfile.lock': 'pipenv sync --dev' },
  { 'Gemfile.lock': 'bundle install' },
  { 'composer.lock': 'composer install' },
  { 'mix.lock': 'mix deps.get' },
  { 'Cargo.lock': 'cargo fetch --locked' },
  { 'go.sum': 'go mod download' },
]

function read<Data>(path: string, schema: z.ZodType<Data>): Data | undefined {
  const text = textToCheck(realPath(path) ?? path)
  return typeof text === 'string' ? orUndefined(() => schema.parse(JSON.parse(text.trim()))) : undefined
}

const lockedIn = (root: string, toolchain: Record<string, string>) =>
  Object.entries(toolchain).find(([file]) => existsSync(join(root, file)))

export function sharedFileProblem(root: string): string | undefined {
  const path = join(root, sharedFile)
  if (!existsSync(path) || read(path, Shared)) return undefined
  return `${sharedFile} is ignored: it must be JSON such as {"setup": "npm ci", "run": "npm run dev"}.`
}

/** What the repository names for everyone. */
export function sharedOffer(root: string, kind: JobKind): CommandOffer | undefined {
  const command = read(join(root, sharedFile), Shared)?.[kind]?.trim()
  return command ? { kind, command, source: sharedFile } : undefined
}

export function guessedOffer(root: string, kind: JobKind): CommandOffer | undefined {
  if (kind === 'run') {
    const scripts = read(join(root, 'package.json'), Package)?.scripts ?? {}
    const script = ['dev', 'start'].find((name) => name in scripts)
    const manager = lockedIn(root, installs[0] ?? {})?.[1].split(' ')[0] ?? 'npm'
    return script ? { kind, command: `${manager} run ${script}`, source: 'package.json' } : undefined
  }
  const found = installs.map((toolchain) => lockedIn(root, toolchain)).filter((each) => each !== undefined)
  if (found.length === 0) return undefined
  return {
    kind,
    command: found.map(([, command]) => command).join(' && '),
    source: found.map(([file]) => file).join(', '),
  }
}
