// A small project on a made-up disk, for the tests of this folder.
import { decide } from './decide'
import type { ChatPermissions, CallFolders, Policy, ToolCall } from './types'

const files = [
  '/home/ann/app/.git/config',
  '/home/ann/app/.env',
  '/home/ann/app/README.md',
  '/home/ann/app/src/a.ts',
  '/home/ann/app/src/b.ts',
  '/home/ann/app/src/deep/c.ts',
  '/home/ann/app/secrets/key.pem',
  '/home/ann/app/bare/HEAD',
  '/home/ann/app/shared-agent/settings.json',
  '/home/ann/.ssh/id',
  '/home/ann/.data/vibeward/token',
  '/private/tmp/note',
  '/etc/passwd',
]

const links = new Map([
  ['/home/ann/app/out', '/home/ann/.ssh'],
  ['/home/ann/app/passwd.txt', '/etc/passwd'],
  ['/home/ann/app/settings.txt', '/home/ann/app/.env'],
  ['/home/ann/app/meta', '/home/ann/app/.git'],
  ['/home/ann/app/state', '/home/ann/.data/vibeward'],
  ['/home/ann/app/.codex', '/home/ann/app/shared-agent'],
  ['/home/ann/app/dangling', undefined],
  ['/tmp', '/private/tmp'],
])

function realPath(path: string): string | undefined {
  let real: string | undefined = ''
  for (const name of path.split('/')) {
    if (real === undefined || name === '' || name === '.') continue
    const next: string = name === '..' ? real.replace(/\/[^/]*$/, '') : `${real}/${name}`
    real = links.has(next) ? links.get(next) : next
  }
  return real === '' ? '/' : real
}

function namesIn(folder: string): string[] | undefined {
  const prefix = `${realPath(folder)}/`.replace('//', '/')
  const below = [...files, ...links.keys()].filter((path) => path.startsWith(prefix))
  const names = below.map((path) => path.slice(prefix.length).replace(/\/.*/, ''))
  return names.length > 0 ? [...new Set(names)] : undefined
}

export const place: CallFolders = {
  cwd: '/home/ann/app',
  roots: ['/home/ann/app'],
  tree: '/home/ann/app',
  home: '/home/ann',
  dataFolder: '/home/ann/.data/vibeward',
  agentFiles: { config: ['.codex'], logins: [] },
  readable: ['/opt/plugins', '/home/ann/.data/vibeward/skills'],
  scratch: ['/home/ann/.claude/plans'],
  realPath,
  namesIn,
}

export type Setup = Partial<ChatPermissions & Omit<Policy, 'chat'>>

export function policyOf({ mode = 'default', allow = [], ask = [], deny = [], ...rest }: Setup): Policy {
  return {
    chat: { mode, allow, ask, deny },
    inherited: [],
    rules: [],
    defaultDenyRules: true,
    grants: [],
    ...rest,
  }
}

export const bash = (command: string): ToolCall => ({ tool: 'Bash', input: { command } })

export const onFile = (tool: string, path: string): ToolCall => ({ tool, input: { file_path: path } })

/** A string is a shell command. */
export function actionOn(call: ToolCall | string, setup: Setup = {}, where = place) {
  return decide(typeof call === 'string' ? bash(call) : call, policyOf(setup), where).action
}
