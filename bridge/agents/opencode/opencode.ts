import { randomUUID } from 'node:crypto'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { parse } from 'jsonc-parser'
import { z } from 'zod'
import type { Environment } from '../../projects/environments'
import { hookSocket } from '../acp/hook-socket'
import type { HookedCall, Profile, Reading, Setup, Start } from '../acp/profile'
import { callOf, editOf, patchOf, searchOf, writeOf } from '../acp/readings'
import { longestWaitSec } from '../cli-process'
import { answerPlugin, pluginSource } from './plugin'
import { shownResult } from './results'

function foldersIn({ HOME: home = homedir(), XDG_CONFIG_HOME, XDG_DATA_HOME }: Environment) {
  const config = join(XDG_CONFIG_HOME ?? join(home, '.config'), 'opencode')
  return {
    data: join(XDG_DATA_HOME ?? join(home, '.local/share'), 'opencode'),
    skills: [config, join(home, '.claude'), join(home, '.agents')].map((folder) => join(folder, 'skills')),
  }
}

const list = z.array(z.unknown()).catch([])
const table = z.looseObject({}).catch({})
const Config = z.looseObject({
  plugin: list,
  instructions: list,
  agent: table,
  compaction: table,
})

function start(setup: Setup): Start {
  const { launch, folder, servers, isOneShot } = setup
  const own = Config.parse(parse(launch.environment.OPENCODE_CONFIG_CONTENT ?? '') ?? {})
  const config = {
    ...own,
    plugin: [...own.plugin, pathToFileURL(join(folder, 'plugin.mjs')).href],
    instructions: [...own.instructions, join(folder, 'instructions.md')],
    // The chat has a title and an undo of its own.
    agent: { ...own.agent, title: { disable: true } },
    snapshot: false,
    // A project's config could have every chat published on the web.
    share: 'disabled',
    // Pruning drops old results, and the rules that came with them, without a word.
    compaction: { ...own.compaction, prune: false },
  }
  const skills = launch.plugins.map((root) => join(root, 'skills'))
  const mcp = Object.entries(servers).map(([name, server]): [string, object] => [
    name,
    'url' in server
      ? { type: 'remote', ...server }
      : {
          type: 'local',
          command: [server.command, ...server.args],
          environment: server.env,
          cwd: server.cwd,
          timeout: longestWaitSec * 1000,
        },
  ])
  return {
    args: ['acp', '--hostname', '127.0.0.1'],
    environment: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      // It serves its whole API on loopback, where any program could have it run a command.
      OPENCODE_SERVER_PASSWORD: randomUUID(),
      OPENCODE_PURE: undefined,
      ...(isOneShot && { OPENCODE_DB: ':memory:' }),
    },
    files: {
      'plugin.mjs': pluginSource(setup, { mcp: Object.fromEntries(mcp), skills }),
      'instructions.md': launch.instructions,
    },
  }
}

function read({ tool, args }: HookedCall, cwd: string): Reading | undefined {
  const file_path = args.filePath
  switch (tool) {
    case 'bash':
      return {
        ...callOf('Bash', { command: args.command }),
        cwd: typeof args.workdir === 'string' ? args.workdir : undefined,
      }
    case 'read':
      return callOf('Read', { file_path, offset: args.offset, limit: args.limit })
    case 'write':
      return writeOf(file_path, args, 'content')
    case 'edit': {
      if (args.oldString === '') return writeOf(file_path, args, 'newString')
      const reading = editOf(file_path, args.oldString, args.newString, args.replaceAll)
      // It would take these for patterns of `String.replaceAll`, and write something else.
      return args.replaceAll && /\$[$&`']/.test(String(args.newString))
        ? { ...reading, problem: 'replaceAll would garble the "$" in newString. Edit each place by itself.' }
        : reading
    }
    case 'apply_patch':
      return patchOf(cwd, args, 'patchText')
    case 'grep':
      return searchOf('Grep', args.path, { pattern: args.pattern, glob: args.include })
    case 'glob':
      return searchOf('Glob', args.path, { pattern: args.pattern })
    case 'webfetch':
      return callOf('WebFetch', { url: args.url })
    case 'websearch':
      return callOf('WebSearch', { query: args.query })
    case 'todowrite':
      return callOf('TodoWrite', args)
    case 'skill':
      return callOf('Skill', { skill: args.name })
    case 'task': {
      const { description, prompt, subagent_type } = args
      return {
        ...callOf('Agent', { description, prompt, subagent_type }),
        ...(args.background === true && { args: { ...args, background: false } }),
      }
    }
    // What opencode makes of a call that it cannot read.
    case 'invalid':
      return {
        ...callOf('ToolSearch', { query: args.tool }),
        problem: `The call was not valid: ${String(args.error)}`,
      }
    default:
      return undefined
  }
}

export const opencode: Profile = {
  id: 'opencode',
  name: 'opencode',
  files: {
    config: ['.opencode', 'opencode.json', 'opencode.jsonc', '.config/opencode'],
    logins: ['.local/share/opencode/auth.json'],
  },
  oldestVersion: '1.19.5',
  installCommand: 'npm install -g opencode-ai',
  updateCommand: 'opencode upgrade',
  loginCommand: 'opencode auth login',
  hookAdvice: 'Check that its managed settings allow plugins.',
  countsTokens: 'by hook',
  forks: 'at its end',
  longestToolContext: 30_000,
  takesModel: (model) => model.includes('/'),
  hasManyProviders: true,
  toolPrefix: (server) => `${server.replace(/[^\w-]/g, '_')}_`,
  pathFields: ['filePath', 'path', 'workdir'],
  start,
  read,
  shownResult,
  hookChannel: hookSocket,
  hook: answerPlugin,
  // The plugin passes the focus on instead. As the command's argument, any shell lines in it would be run.
  compactCommand: () => '/compact',
  denialIn: (error) =>
    error.startsWith('The user has specified a rule')
      ? "A permission rule in opencode's config denies it."
      : undefined,

  ownFolders(environment) {
    const { data, skills } = foldersIn(environment)
    return { readable: [join(data, 'tool-output'), ...skills], scratch: [] }
  },

  skillFolders: (_, environment) => ({
    project: ['.opencode/skills', '.claude/skills', '.agents/skills'],
    personal: foldersIn(environment).skills.map((folder) => ({ folder })),
  }),
}
