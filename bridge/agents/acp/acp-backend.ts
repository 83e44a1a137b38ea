import type { Backend } from '../backend'
import { answerOnce, checkLogin } from './one-shot'
import type { Profile } from './profile'
import { AcpSession } from './session'

/** The backend for an agent that speaks the Agent Client Protocol. */
export function acpBackend(profile: Profile): Backend {
  const { id, name, oldestVersion, installCommand, updateCommand, files, forks } = profile
  return {
    id,
    name,
    oldestVersion,
    installCommand,
    updateCommand,
    files,
    supports: {
      chatEnvironment: false,
      ownAutoCompact: false,
      subagentChats: false,
      steering: false,
      cost: profile.countsTokens === 'by hook',
      forks,
      replacedWrites: true,
      toolLookup: false,
    },
    unseenTools: [],
    usualModels: [],
    takesModel: (model) => profile.takesModel(model),
    hasManyProviders: profile.hasManyProviders,
    launchOptions: (settings) => ({ userServers: settings.get('agent.mcp.user_servers') }),
    longestToolContext: profile.longestToolContext,
    ownFolders: ({ environment }) => profile.ownFolders(environment),
    skillFolders: (root, environment) => profile.skillFolders(root, environment),
    start: (launch, resume, _, host) => new AcpSession(profile, launch, resume, host),
    answerOnce: (request) => answerOnce(profile, request),
    checkLogin: (place) => checkLogin(profile, place),
    // Conversations held outside Vibeward are not read.
    history: async () => ({ async *list() {}, async close() {} }),
  }
}
