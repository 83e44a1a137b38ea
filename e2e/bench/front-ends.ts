import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import type { Page } from '@playwright/test'
import { installAcpAgents } from '../support/acp-agents'
import type { Machine } from '../support/machine'
import { installFromConda, installRival } from '../support/tools'

/** A web front end for coding agents: how to run it, and where its controls are. */
export interface FrontEnd {
  name: string
  /** Readies the machine, and gives the command that serves the page at its origin. */
  install(machine: Machine): Promise<[program: string, ...args: string[]]>
  /** What the server prints when its page can be opened. */
  ready: string
  /** What a person does once. It ends on a page with `newChat`. */
  signIn(machine: Machine, page: Page): Promise<unknown>
  /** An expression for the page. */
  newChat: string
  /** A selector. All of them label their buttons Send and Stop. */
  box: string
  /** An expression, for a page that offers Send before it would send. */
  canSend?: string
}

const button = (label: string) =>
  `[...document.querySelectorAll('button')].find((each) => each.checkVisibility() && (each.ariaLabel ?? each.textContent).trim() === '${label}')`
const portOf = ({ origin }: Machine) => new URL(origin).port

export const vibeward: FrontEnd = {
  name: 'Vibeward',
  async install(machine) {
    await machine.vibeward('trust')
    return ['node', machine.cli, machine.project, '--no-open']
  },
  ready: '#pair=',
  signIn: async (machine, page) => page.goto(await machine.pairingLink()),
  newChat: button('New chat'),
  box: 'textarea[aria-label=Message]',
}

/** On Node 22, which its README asks for. */
function installCloudCli(): [node: string, server: string] {
  const node = installFromConda('nodejs', '22.22.3', 'node')
  const folder = installRival('@cloudcli-ai/cloudcli', '1.37.3')
  const sqlite = join(folder, '../../better-sqlite3')
  if (!existsSync(join(sqlite, 'build/Release/better_sqlite3.node'))) {
    const bin = dirname(node)
    const env = { ...process.env, PATH: bin + delimiter + process.env.PATH, npm_config_nodedir: dirname(bin) }
    execFileSync('npm', ['run', 'build-release'], { cwd: sqlite, env, stdio: ['ignore', 2, 2] })
  }
  // Its `npm run server`. The `cloudcli` command first waits for the registry to name the newest version.
  return [node, join(folder, 'dist-server/server/index.js')]
}

export const cloudCli: FrontEnd = {
  name: 'CloudCLI',
  async install(machine) {
    Object.assign(machine.env, {
      HOST: '127.0.0.1',
      SERVER_PORT: portOf(machine),
      WORKSPACES_ROOT: machine.root,
    })
    return installCloudCli()
  },
  ready: 'Server URL',
  async signIn({ origin, project }, page) {
    let token = ''
    async function post(path: string, data = {}) {
      const headers = { authorization: `Bearer ${token}` }
      return (
        await page.request.post(`${origin}/api/${path}`, { data, headers, failOnStatusCode: true })
      ).json()
    }
    token = (await post('auth/register', { username: 'bench', password: 'dummy-password' })).token
    await post('user/complete-onboarding')
    await post('projects/create-project', { path: project })
    await page.addInitScript(`if (origin === '${origin}') localStorage['auth-token'] ??= '${token}'`)
    await page.goto(origin)
  },
  newChat: button('New Session'),
  box: 'textarea',
}

export const opencode: FrontEnd = {
  name: 'opencode',
  async install(machine) {
    installAcpAgents(machine)
    // `opencode web` is the same, and opens a browser.
    return ['opencode', 'serve', '--hostname', '127.0.0.1', '--port', portOf(machine)]
  },
  ready: 'listening on',
  signIn: ({ origin, project }, page) =>
    page.goto(`${origin}/${Buffer.from(project).toString('base64url')}/session`),
  newChat: button('New session'),
  box: '[data-component=prompt-input]',
  canSend: button('Claude Sonnet 4.5'),
}
