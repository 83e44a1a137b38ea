import which from 'which'
import type { Finding } from '#core/protocol/finding'
import { messageOf } from '#core/text/message-of'
import type { Backend, SettingsReader } from '../agents/backend'
import { backends, defaultBackend, executableKeyOf, findExecutable } from '../agents/backends'
import { isOlder, updateCommandFor, versionIn } from '../agents/versions'
import { outputOf } from '../base/output-of'
import type { Environment } from '../projects/environments'

export interface Setup {
  settings: SettingsReader
  environment: Environment
  /** Programs are asked from here, where no project's configuration applies. */
  dataFolder: string
}

/** What `look` says is fine. What it throws is a problem of this level. */
export async function finding(
  subject: string,
  level: 'warn' | 'error',
  look: () => string | Promise<string>,
): Promise<Finding> {
  try {
    return { subject, level: 'ok', text: await look() }
  } catch (error) {
    return { subject, level, text: messageOf(error) }
  }
}

/** One agent that works is enough. */
export async function agentFindings(setup: Setup): Promise<Finding[]> {
  const chosen = defaultBackend(setup.settings)
  const agents = backends.includes(chosen) ? backends : [chosen, ...backends]
  const found = await Promise.all(
    agents.map(async (agent) => ({
      agent,
      seen: await finding(agent.name, 'warn', () => readyAgent(agent, setup)),
    })),
  )
  const ready = found.find(({ seen }) => seen.level === 'ok')?.agent
  return found.map(({ agent, seen }): Finding => {
    if (seen.level === 'ok') return seen
    if (agent !== chosen)
      return ready && !isWanted(agent, setup)
        ? { ...seen, level: 'ok', text: 'not installed, and not needed' }
        : seen
    if (!ready) return { ...seen, level: 'error' }
    return {
      ...seen,
      text: `${seen.text} Or use ${ready.name}, which is ready: set adapter to ${ready.id} in Settings.`,
    }
  })
}

/** It is on PATH, or the person has said where it is. */
function isWanted(agent: Backend, { settings, environment }: Setup): boolean {
  const isSet = settings.get(executableKeyOf(agent)) !== 'auto'
  return isSet || which.sync(agent.id, { path: environment.PATH ?? '', nothrow: true }) !== null
}

export async function readyAgent(backend: Backend, setup: Setup): Promise<string> {
  const executable = findExecutable(backend, setup.settings, setup.environment)
  const advice = `Update it: ${updateCommandFor(backend, executable)}`
  const found = await recentProgram(executable, backend.oldestVersion, advice, setup)
  const payer = await backend.checkLogin({
    executable,
    cwd: setup.dataFolder,
    environment: setup.environment,
  })
  return `${found}, logged in${payer ? `, billed to ${payer}` : ''}`
}

export function gitFinding(setup: Setup): Promise<Finding> {
  return optionalProgram('git', 'git', '2.38.0', 'diffs, undo and worktrees', setup)
}

export function neovimFinding(setup: Setup): Promise<Finding> {
  return optionalProgram('Neovim', 'nvim', '0.10.0', 'chats in the editor', setup)
}

function optionalProgram(name: string, program: string, oldest: string, use: string, setup: Setup) {
  return finding(name, 'warn', () => {
    const advice = `Install ${name} ${oldest} or newer for ${use}.`
    const executable = which.sync(program, { path: setup.environment.PATH ?? '', nothrow: true })
    if (!executable) throw new Error(`${program} was not found on PATH. ${advice}`)
    return recentProgram(executable, oldest, advice, setup)
  })
}

async function recentProgram(executable: string, oldest: string, advice: string, setup: Setup) {
  const options = { cwd: setup.dataFolder, env: setup.environment, timeout: 30_000 }
  const printed = await outputOf(executable, ['--version'], options).catch(() => {
    throw new Error(`${executable} does not run. ${advice}`)
  })
  const version = versionIn(printed)
  if (version && isOlder(version, oldest))
    throw new Error(`${executable} is version ${version}, and ${oldest} is needed. ${advice}`)
  return version ? `${version} at ${executable}` : executable
}
