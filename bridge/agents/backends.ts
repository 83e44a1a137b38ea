import which from 'which'
import type { Environment } from '../projects/environments'
import { expandHome } from '../base/paths'
import type { Backend, SettingsReader } from './backend'
import { claude } from './claude/claude'
import { codex } from './codex/codex'

export const backends: Backend[] = [claude, codex]

export function backendNamed(name: string | undefined): Backend | undefined {
  return backends.find(({ id }) => id === name?.toLowerCase())
}

export function defaultBackend(settings: SettingsReader, projectId?: string): Backend {
  return backendNamed(settings.get('adapter', projectId)) ?? claude
}

export function findExecutable(backend: Backend, settings: SettingsReader, environment: Environment): string {
  const given = backend.executableSetting ? settings.get(backend.executableSetting) : 'auto'
  const wanted = given === 'auto' ? backend.id : expandHome(given)
  const found = which.sync(wanted, { path: environment.PATH ?? '', nothrow: true })
  if (found) return found
  const orSet = backend.executableSetting ? ', or set its path in Settings' : ''
  throw new Error(
    given === 'auto'
      ? `${backend.name} was not found on PATH. Install it (${backend.installCommand})${orSet}.`
      : `${backend.name} was not found at ${given}. Correct ${backend.executableSetting} in Settings.`,
  )
}
