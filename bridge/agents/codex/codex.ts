import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Environment } from '../../projects/environments'
import type { Backend } from '../backend'
import { answerOnce } from './answer-once'
import { requirement } from './app-server'
import { longestHookContext } from './hook'
import { checkLogin } from './login'
import { launchOptions } from './open-thread'
import { sandboxProblem } from './sandbox'
import { CodexSession } from './session'

function homesIn(environment: Environment) {
  const home = environment.HOME ?? homedir()
  return { home, own: environment.CODEX_HOME ?? join(home, '.codex') }
}

export const codex: Backend = {
  ...requirement,
  id: 'codex',
  files: { config: ['.codex'], logins: ['.codex/auth.json'] },
  supports: {
    chatEnvironment: false,
    ownAutoCompact: true,
    subagentChats: false,
    steering: true,
    cost: false,
    forks: 'anywhere',
    replacedWrites: true,
    toolLookup: true,
  },
  sandbox: { problem: sandboxProblem },
  // Some models search at the provider, where no hook runs.
  unseenTools: ['WebSearch'],
  usualModels: [],
  takesModel: (model) => !/^(claude|sonnet|opus|haiku|fable|best$)/i.test(model),
  launchOptions,
  longestToolContext: longestHookContext,
  start: (launch, resume, settings, host) => new CodexSession(launch, resume, settings, host),
  answerOnce,
  checkLogin,
  history: async (place) =>
    (await import('./history')).codexHistory(place, join(homesIn(place.environment).own, 'sessions')),

  skillFolders(_, environment) {
    const { home, own } = homesIn(environment)
    const personal = [join(home, '.agents/skills'), join(own, 'skills')].map((folder) => ({ folder }))
    return { project: ['.agents/skills', '.codex/skills'], personal }
  },

  ownFolders({ environment }) {
    const { home, own } = homesIn(environment)
    return {
      readable: [join(own, 'skills'), join(own, 'plugins'), join(home, '.agents/skills')],
      scratch: [],
    }
  },
}
