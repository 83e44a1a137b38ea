import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { setTimeout as after } from 'node:timers/promises'
import type { BrowserContext, Page } from '@playwright/test'
import { descendantsOf, livingProcesses } from '../backends/processes'
import { AppClient } from '../support/app-client'
import { expect } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { Neovim } from '../support/neovim'
import { waitUntilInstalled } from '../support/service-worker'

export type Victim = 'bridge' | 'CLI' | 'tab' | 'Neovim'

/** A bridge, a tab and a Neovim, any of which can be killed and comes back. */
export class Desk {
  client!: AppClient
  /** From the kill until all is back. */
  hasCrashed = false
  #tab: Page | undefined
  #neovim: Neovim | undefined
  #isPaired = false

  constructor(
    readonly machine: Machine,
    private readonly context: BrowserContext,
  ) {}

  async open(): Promise<void> {
    await this.machine.vibeward('trust')
    this.client = await AppClient.pair(await this.#startBridge())
  }

  async tab(route: string): Promise<Page> {
    const tab = (this.#tab ??= await this.context.newPage())
    if (!this.#isPaired) await tab.goto(await this.machine.pairingLink())
    if (!this.#isPaired) await expect(tab.getByText('Connected', { exact: true })).toBeAttached()
    // Until then the app's own files come from the bridge, and a page that misses one asks for a reload.
    if (!this.#isPaired) await waitUntilInstalled(tab)
    this.#isPaired = true
    if (tab.url() !== this.machine.origin + route) await tab.goto(this.machine.origin + route)
    await expect(tab.getByText('Connected', { exact: true })).toBeAttached()
    return tab
  }

  async neovim(path: string): Promise<Neovim> {
    const neovim = (this.#neovim ??= await Neovim.start(this.machine))
    await neovim.until(`require('vibing.link').is_connected()`)
    if (!(await neovim.path()).endsWith(path)) await neovim.command(`VibingChat ${path}`)
    await neovim.until(`(require('vibing.chat.buffer').all[vim.fn.bufnr()] or {}).is_attached`)
    return neovim
  }

  /** `when` is from 0 to 1: a share of `ms`, or of the bridge's next `writes`. */
  async kill(victim: Victim, when: number, span: { ms: number } | { writes: number }): Promise<void> {
    if ('writes' in span) {
      this.machine.bridge!.send(Math.floor(when * span.writes))
      await once(this.machine.bridge!, 'exit')
    } else {
      const find = await this.#finder(victim)
      await after(when * span.ms)
      const pids = await find()
      expect(pids).not.toEqual([])
      for (const pid of pids) process.kill(pid, 'SIGKILL')
    }
    this.hasCrashed = true
  }

  async bringBack(victim: Victim): Promise<void> {
    if (victim === 'bridge') {
      await this.machine.stopBridge('SIGKILL')
      await this.#startBridge()
      await this.client.reconnect()
    } else if (victim === 'tab') {
      await this.#tab?.close()
      this.#tab = undefined
    } else if (victim === 'Neovim') this.#neovim = undefined
  }

  async close(): Promise<void> {
    this.client?.socket.terminate()
    if (!this.#neovim) return
    await this.#neovim.quit()
    // It may have started a bridge of its own.
    await this.machine.vibeward('stop')
  }

  async #finder(victim: Victim): Promise<() => number[] | Promise<number[]>> {
    if (victim === 'bridge') return () => [this.machine.bridge!.pid!]
    if (victim === 'CLI') return () => this.#newestCli()
    if (victim === 'Neovim') return () => [this.#neovim!.process.pid!]
    const browser = await this.context.browser()!.newBrowserCDPSession()
    return async () => {
      const { processInfo } = await browser.send('SystemInfo.getProcessInfo')
      await browser.detach()
      return processInfo.filter(({ type }) => type === 'renderer').map(({ id }) => id)
    }
  }

  async #newestCli(): Promise<number[]> {
    for (;;) {
      const all = livingProcesses()
      const own = descendantsOf(this.machine.bridge!.pid!, all)
      const cli = all.findLast(
        ({ pid, command }) => own.includes(pid) && /stream-json|app-server/.test(command),
      )
      if (cli) return [cli.pid]
      await after(20)
    }
  }

  #startBridge(): Promise<string> {
    return startBridgeWith(this.machine, 'die-at-write.cjs')
  }
}

/** A bridge that first loads a script of this folder, which `machine.bridge.send` speaks to. */
export function startBridgeWith(machine: Machine, script: string): Promise<string> {
  const args = ['--require', join(import.meta.dirname, script), machine.cli, machine.project, '--no-open']
  return machine.adoptBridge(
    spawn(process.execPath, args, {
      cwd: machine.home,
      env: machine.env,
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    }),
  )
}
