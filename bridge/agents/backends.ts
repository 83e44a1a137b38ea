import which from 'which'
import type { AgentFiles } from '#core/permissions/types'
import { settingKeysWith, type ExecutableKey } from '#core/protocol/settings'
import { messageOf } from '#core/text/message-of'
import { orUndefined } from '#core/text/or-undefined'
import type { Environment } from '../projects/environments'
import { expandHome } from '../base/paths'
import { acpBackend } from './acp/acp-backend'
import type { Backend, SettingsReader } from './backend'
import { claude } from './claude/claude'
import { codex } from './codex/codex'
import { copilot } from './copilot/copilot'
import { opencode } from './opencode/opencode'

export const backends: Backend[] = [claude, codex, acpBackend(opencode), acpBackend(copilot)]

/** An agent must not change what another one runs, nor read its login. */
export const agentFiles: AgentFiles = {
  config: backends.flatMap(({ files }) => files.config),
  logins: backends.flatMap(({ files }) => files.logins),
}

export const executableKeyOf = ({ id }: Backend): ExecutableKey => `${id}.executable`

export const settingKeys = () => settingKeysWith(backends.map(executableKeyOf))

export function backendNamed(name: string | undefined): Backend | undefined {
  return backends.find(({ id }) => id === name?.toLowerCase())
}

export function noSuchAgent(name: string): string {
  return `There is no agent named "${name}". Choose from: ${backends.map(({ id }) => id).join(', ')}.`
}

/** An unknown name gives a backend that can be shown and never run: no text goes to an agent that was not named. */
export function backendOrStandIn(name: string): Backend {
  const refuse = () => {
    throw new Error(noSuchAgent(name))
  }
  const runs = { start: refuse, answerOnce: refuse }
  return backendNamed(name) ?? { ...claude, ...runs, id: name, name, usualModels: [], takesModel: () => true }
}

export function defaultBackend(settings: SettingsReader, projectId?: string): Backend {
  return backendOrStandIn(settings.get('adapter', projectId))
}

export function findExecutable(backend: Backend, settings: SettingsReader, environment: Environment): string {
  if (!backendNamed(backend.id)) throw new Error(noSuchAgent(backend.id))
  const given = settings.get(executableKeyOf(backend))
  const wanted = given === 'auto' ? backend.id : expandHome(given)
  const found = which.sync(wanted, { path: environment.PATH ?? '', nothrow: true })
  if (found) return found
  throw new Error(
    given === 'auto'
      ? `${backend.name} was not found on PATH. Install it (${backend.installCommand}), or set its path in Settings.`
      : `${backend.name} was not found at ${given}. Correct ${executableKeyOf(backend)} in Settings.`,
  )
}

export const installedBackends = (settings: SettingsReader, environment: Environment) =>
  backends.filter((backend) => orUndefined(() => findExecutable(backend, settings, environment)))

/** If it is missing, another agent is only offered: it may send the person's text to another provider. */
export function executableToRun(
  backend: Backend,
  settings: SettingsReader,
  environment: Environment,
): string {
  try {
    return findExecutable(backend, settings, environment)
  } catch (error) {
    const [other] = backendNamed(backend.id) ? installedBackends(settings, environment) : []
    if (!other) throw error
    const offer = `Or change the chat's agent, or the adapter setting: ${other.id} is installed.`
    throw new Error(`${messageOf(error)} ${offer}`, { cause: error })
  }
}
