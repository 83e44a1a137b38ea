import type { InitializeResponse, NewSessionResponse } from '@agentclientprotocol/sdk/unstable'
import { version } from '#core/protocol/version'
import type { Launch, Resume } from '../backend'
import { installedVersionProblem, versionProblem } from '../versions'
import type { Connection } from './connection'
import { isLoginFailure, isRefusal, SessionLost } from './failures'
import { Options } from './options'
import type { Profile } from './profile'

export interface OpenSession {
  id: string
  options: Options
}

export async function openSession(
  profile: Profile,
  launch: Launch,
  { agent, cwd }: Connection,
  resume: Resume | undefined,
): Promise<OpenSession> {
  const clientInfo = { name: 'vibeward', version }
  const { agentInfo, agentCapabilities } = await agent
    .request<InitializeResponse>('initialize', { protocolVersion: 1, clientCapabilities: {}, clientInfo })
    .catch(async (error: unknown) => {
      const tooOld = await installedVersionProblem(profile, launch)
      throw tooOld ? new Error(tooOld) : error
    })
  const tooOld = versionProblem(profile, launch.executable, agentInfo?.version ?? '')
  if (tooOld) throw new Error(tooOld)

  const place = { cwd, mcpServers: [] }
  async function reopen({ sessionId, fork }: Resume) {
    // These agents fork only at a session's end. A fork point comes from another backend, so the session counts as
    // lost.
    if (fork && (fork.at !== undefined || profile.forks === 'nowhere')) throw new SessionLost()
    // Unlike loading, resuming does not send the whole conversation back.
    const again = agentCapabilities?.sessionCapabilities?.resume ? 'session/resume' : 'session/load'
    const opened = await agent
      .request<Partial<NewSessionResponse>>(fork ? 'session/fork' : again, { ...place, sessionId })
      .catch((error: unknown) => {
        throw isRefusal(error) && !isLoginFailure(error) ? new SessionLost() : error
      })
    return { sessionId, ...opened }
  }

  const { sessionId, configOptions } = await (resume
    ? reopen(resume)
    : agent.request<NewSessionResponse>('session/new', place))
  const options = new Options(configOptions ?? [], (configId, value) =>
    agent.request('session/set_config_option', { sessionId, configId, value }),
  )
  await options.fix(profile.fixedOptions)
  return { id: sessionId, options }
}
