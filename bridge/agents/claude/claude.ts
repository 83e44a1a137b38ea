import { join } from 'node:path'
import { efforts } from '#core/protocol/settings'
import { claudeFolder } from '../claude-folder'
import type { Backend } from '../backend'
import { answerOnce } from './answer-once'
import { launchOptions, requirement, slugOf, temporaryFolders } from './arguments'
import { longestHookContext } from './hook-io'
import { installedPlugins } from '../installed-plugins'
import { instructionFiles } from './instruction-files'
import { checkLogin } from './login'
import { sandboxProblem } from './sandbox'
import { ClaudeSession } from './session'

export const claude: Backend = {
  ...requirement,
  id: 'claude',
  files: { config: ['.claude.json'], logins: ['.claude/.credentials.json'] },
  supports: {
    chatEnvironment: true,
    ownAutoCompact: false,
    subagentChats: true,
    steering: true,
    cost: true,
    forks: 'anywhere',
    replacedWrites: true,
    toolLookup: true,
  },
  sandbox: { problem: sandboxProblem, followsClaudeSettings: true },
  unseenTools: [],
  usualModels: ['sonnet', 'opus', 'haiku', 'fable'].map((id) => ({ id, name: id, efforts: [...efforts] })),
  takesModel: (model) => !/^(gpt-|o\d|codex)/i.test(model),
  launchOptions,
  longestToolContext: longestHookContext,
  filesLoadedOnRead: (cwd, folders, settings) =>
    settings.get('agent.setting_sources').includes('project') ? instructionFiles(cwd, folders) : [],
  start: (launch, resume, settings, host) => new ClaudeSession(launch, resume, settings, host),
  answerOnce,
  checkLogin,
  history: async (place) => (await import('./history')).claudeHistory(place),

  skillFolders: (projectRoot, environment) => ({
    project: ['.claude/skills'],
    personal: [
      { folder: join(claudeFolder(environment), 'skills') },
      ...installedPlugins(projectRoot, environment).map(({ name, folder }) => ({
        folder: join(folder, 'skills'),
        plugin: name,
      })),
    ],
  }),

  ownFolders({ environment, cwd, projectRoot }) {
    const home = claudeFolder(environment)
    const slugs = [cwd, projectRoot].map(slugOf)
    return {
      readable: [
        join(home, 'skills'),
        join(home, 'plugins'),
        ...slugs.map((slug) => join(home, 'projects', slug)),
      ],
      scratch: [
        join(home, 'plans'),
        ...slugs.map((slug) => join(home, 'projects', slug, 'memory')),
        ...temporaryFolders({ environment, cwd, projectRoot }),
      ],
    }
  },
}
