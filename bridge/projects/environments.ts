import { homedir } from 'node:os'
import { delimiter } from 'node:path'
import { z } from 'zod'
import { log } from '../base/log'
import { outputOf } from '../base/output-of'

export type Environment = Record<string, string>

const essentials =
  /^(HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|DISPLAY|SSH_AUTH_SOCK|XDG_\w+|DBUS_SESSION_BUS_ADDRESS)$/
// Marks of whatever started us: npm, an agent's shell, or git in the middle of a command.
const leftovers = /^(npm_\w+|INIT_CWD|CLAUDECODE|NVIM|GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX))$/

export function ownEnvironment(): Environment {
  return z.record(z.string(), z.string()).parse({ ...process.env })
}

/** What each project's agents and git run with. Held in memory only. */
export class Environments {
  readonly #byRoot = new Map<string, Environment>()
  #login: Promise<Environment> | undefined

  /** When the bridge was started for a project, its own variables are that project's and no other's. */
  constructor(private readonly startedForProject: boolean) {}

  remember(root: string, environment: Environment): void {
    this.#byRoot.set(root, without(environment, leftovers))
  }

  async of(root: string | undefined): Promise<Environment> {
    return (
      (root === undefined ? undefined : this.#byRoot.get(root)) ?? (this.#login ??= this.#readLoginShell())
    )
  }

  async #readLoginShell(): Promise<Environment> {
    const own = without(ownEnvironment(), leftovers)
    const kept = Object.entries(own).filter(([name]) => !this.startedForProject || essentials.test(name))
    const base: Environment = { PATH: '/usr/local/bin:/usr/bin:/bin', ...Object.fromEntries(kept) }
    const marker = 'vibeward-environment'
    const print = `"$VIBEWARD_NODE" -p '"${marker}"+JSON.stringify(process.env)+"${marker}"'`
    try {
      // Detached, or an interactive shell would take over the bridge's terminal.
      const options = { cwd: homedir(), env: { ...base, VIBEWARD_NODE: process.execPath }, detached: true }
      const output = await outputOf(base.SHELL ?? '/bin/sh', ['-ilc', print], {
        ...options,
        timeout: 10_000,
        killSignal: 'SIGKILL',
      })
      const printed = output.split(marker)[1] ?? ''
      const login = without(z.record(z.string(), z.string()).parse(JSON.parse(printed)), /^VIBEWARD_NODE$/)
      // Some systems' profiles replace PATH instead of adding to it.
      const folders = [base.PATH, login.PATH].flatMap((path) => path?.split(delimiter) ?? [])
      const ordered = this.startedForProject ? [...(login.PATH?.split(delimiter) ?? []), ...folders] : folders
      return { ...login, PATH: [...new Set(ordered)].join(delimiter) }
    } catch {
      log("The login shell's environment could not be read; agents get a minimal one")
      return base
    }
  }
}

function without(environment: Environment, names: RegExp): Environment {
  return Object.fromEntries(Object.entries(environment).filter(([name]) => !names.test(name)))
}
