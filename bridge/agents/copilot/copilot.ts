import { rmSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { parse } from 'jsonc-parser'
import { z } from 'zod'
import type { Environment } from '../../projects/environments'
import type { HookedCall, Profile, Reading, Setup, Start } from '../acp/profile'
import { callOf, editOf, patchOf, searchOf, writeOf } from '../acp/readings'
import type { Launch } from '../backend'
import { longestWaitSec } from '../cli-process'
import { currentText } from '../file-text'
import { hookPipes } from './hook-pipes'
import { answerHook, hooksFile } from './hooks'

function foldersIn({ HOME: home = homedir(), COPILOT_HOME }: Environment) {
  const own = COPILOT_HOME ?? join(home, '.copilot')
  return { own, skills: [own, join(home, '.agents')].map((folder) => join(folder, 'skills')) }
}

const Servers = z.looseObject({ mcpServers: z.looseObject({}).optional() }).catch({})

/** The person's and the project's. A hook gives `server-tool`, which cannot be split without them. */
function serverNames({ environment, cwd, projectRoot }: Launch): string[] {
  const files = [
    join(foldersIn(environment).own, 'mcp-config.json'),
    ...[cwd, projectRoot].flatMap((root) => [join(root, '.mcp.json'), join(root, '.github/mcp.json')]),
  ]
  return files.flatMap((file) => {
    const config = Servers.parse(parse(currentText(file) ?? ''))
    return Object.keys(config.mcpServers ?? config)
  })
}

function start({ launch, folder, servers, userServers, isOneShot }: Setup): Start {
  if (folder.includes(','))
    throw new Error(
      `Copilot cannot read instructions from ${folder}. Set VIBEWARD_HOME to a path with no comma.`,
    )
  const mcpServers = Object.entries(servers).map(([name, server]): [string, object] => [
    name,
    { type: 'url' in server ? 'http' : 'local', ...server, tools: ['*'], timeout: longestWaitSec * 1000 },
  ])
  const unwanted = userServers ? [] : serverNames(launch).filter((name) => !(name in servers))
  const added = (variable: string, folders: string[]) => ({
    [variable]: [launch.environment[variable], ...folders].filter(Boolean).join(',') || undefined,
  })
  return {
    args: [
      '--acp',
      `--plugin-dir=${join(folder, 'plugin')}`,
      `--additional-mcp-config=@${join(folder, 'mcp.json')}`,
      ...unwanted.map((name) => `--disable-mcp-server=${name}`),
      ...(userServers ? [] : ['--disable-builtin-mcps']),
      ...(isOneShot ? ['--available-tools=none'] : []),
    ],
    environment: {
      COPILOT_ALLOW_ALL: undefined,
      ...added('COPILOT_CUSTOM_INSTRUCTIONS_DIRS', [join(folder, 'instructions')]),
      ...added(
        'COPILOT_SKILLS_DIRS',
        launch.plugins.map((root) => join(root, 'skills')),
      ),
    },
    // Under the protocol, no option keeps it from loading a project's instructions.
    cwd: isOneShot ? folder : undefined,
    files: {
      'plugin/plugin.json': JSON.stringify({ name: 'vibeward', hooks: 'hooks.json' }),
      'plugin/hooks.json': JSON.stringify(hooksFile(folder)),
      'mcp.json': JSON.stringify({ mcpServers: Object.fromEntries(mcpServers) }),
      'instructions/vibeward.instructions.md': launch.instructions,
    },
  }
}

function read({ tool, args }: HookedCall, cwd: string): Reading | undefined {
  const file_path = args.path
  switch (tool) {
    case 'bash':
      // A detached command would outlive Stop.
      return {
        ...callOf('Bash', { command: args.command }),
        ...(Boolean(args.detach) && { args: { ...args, detach: false } }),
      }
    case 'view':
      return callOf('Read', { file_path })
    case 'create':
      return writeOf(file_path, args, 'file_text')
    case 'edit':
      return editOf(file_path, args.old_str, args.new_str ?? '')
    case 'apply_patch':
      return patchOf(cwd, args, 'input')
    case 'grep':
    case 'rg':
      return searchOf('Grep', args.paths ?? args.path, { pattern: args.pattern, glob: args.glob })
    case 'glob':
      return searchOf('Glob', args.paths ?? args.path, { pattern: args.pattern })
    case 'web_fetch':
      return callOf('WebFetch', { url: args.url })
    case 'web_search':
      return callOf('WebSearch', { query: args.query })
    case 'skill':
      return callOf('Skill', { skill: args.skill })
    case 'task':
      // In the background, its words could not be told from the main agent's.
      return {
        ...callOf('Agent', {
          description: args.description,
          prompt: args.prompt,
          subagent_type: args.agent_type,
        }),
        ...(args.mode === 'background' && { args: { ...args, mode: 'sync' } }),
      }
    case 'read_bash':
    case 'read_agent':
      return callOf('TaskOutput', args)
    case 'list_bash':
    case 'list_agents':
      return callOf('TaskList', args)
    case 'stop_bash':
      return callOf('TaskStop', args)
    // The session's database holds its to-dos, and reaches no file. The other one holds every project's conversations.
    case 'sql':
      return args.database === 'session_store' ? undefined : callOf('TaskUpdate', args)
    default:
      return undefined
  }
}

const View = z.object({ path: z.string(), view_range: z.array(z.number()).catch([]) })

function shownResult({ tool, args }: HookedCall, output: string): string {
  const view = tool === 'view' ? View.safeParse(args).data : undefined
  if (!view || output === '' || !statSync(view.path, { throwIfNoEntry: false })?.isFile()) return output
  let line = view.view_range[0] ?? 1
  return output
    .replace(/\r?\n$/, '')
    .split('\n')
    .map((text) => `${line++}\t${text}`)
    .join('\n')
}

const inGithubFolder = ['hooks', 'copilot', 'mcp.json', 'agents', 'extensions', 'lsp.json']

export const copilot: Profile = {
  id: 'copilot',
  name: 'Copilot',
  files: {
    config: ['.copilot', ...inGithubFolder.map((name) => `.github/${name}`)],
    logins: ['.copilot/config.json'],
  },
  oldestVersion: '1.0.102',
  installCommand: 'npm install -g @github/copilot',
  updateCommand: 'copilot update',
  loginCommand: 'copilot login',
  hookAdvice: 'Remove disableAllHooks from its settings, yours or those in .github/copilot.',
  // No hook runs before the first prompt, which would then be on its way to the model.
  rollCall: { command: '/env', answer: /preToolUse\b.*\bvibeward\b/ },
  countsTokens: 'in total',
  forks: 'nowhere',
  fixedOptions: { allow_all: 'off' },
  longestToolContext: 9500,
  takesModel: (model) => !/^(sonnet|opus|haiku|fable|best)(\[|$)/i.test(model),
  toolPrefix: (server) => `${server}-`,
  pathFields: ['path', 'paths'],
  start,
  read,
  shownResult,
  hookChannel: hookPipes,
  hook: answerHook,
  ownServers: (launch) => ['github-mcp-server', ...serverNames(launch)],
  compactCommand: (focus) => `/compact ${focus}`.trim(),

  remarkIn(text) {
    const [, failure, notice] =
      /^(?:(?:Error|Failed to run \/\w+): (.+)|(?:Info|Warning): (.+))$/s.exec(text) ?? []
    if (failure) return { kind: 'failure', text: failure }
    return notice ? { kind: 'notice', text: notice } : undefined
  },

  ownFolders: (environment) => ({ readable: foldersIn(environment).skills, scratch: [] }),

  skillFolders: (_, environment) => ({
    project: ['.github/skills', '.claude/skills', '.agents/skills'],
    personal: foldersIn(environment).skills.map((folder) => ({ folder })),
  }),

  forget(sessionId, environment) {
    rmSync(join(foldersIn(environment).own, 'session-state', basename(sessionId)), {
      recursive: true,
      force: true,
    })
  },
}
