import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { attach, type NeovimClient } from 'neovim'
import { getLogger } from 'neovim/lib/utils/logger.js'
import { test as base } from './fixtures'
import type { Machine } from './machine'
import { Screen } from './neovim-screen'
import { checkout, findNeovim } from './tools'

export const runtime = join(checkout, 'bridge/neovim/runtime')

interface Start {
  /** The table for `setup()`, as Lua. */
  options?: string
  /** Lua that stands in for putting the plugin on the runtimepath and calling `setup()`. */
  init?: string
  cwd?: string
  args?: string[]
  env?: Record<string, string>
  /** Leaves `vim.notify` and `vim.ui` as Neovim has them. */
  stock?: boolean
  headless?: boolean
}

// The package makes its logger as soon as Neovim names a window, and silences the console in doing so.
const realConsole = { ...console }
const logger = Object.assign(getLogger(), { level: 'error' })
Object.assign(console, realConsole)

// Messages are kept, so that none waits for a key. Prompts take their answers from `answers`.
const harness = `
  _G.notices, _G.prompts, _G.answers = {}, {}, {}
  vim.notify = function(text) table.insert(notices, text) end
  vim.ui.select = function(items, options, choose)
    table.insert(prompts, options.prompt .. '\\n' .. table.concat(items, '\\n'))
    local wanted = table.remove(answers, 1)
    for at, item in ipairs(items) do
      if wanted and item:find(wanted, 1, true) then return choose(item, at) end
    end
    choose()
  end
  vim.ui.input = function(options, confirm)
    table.insert(prompts, options.prompt)
    confirm(table.remove(answers, 1))
  end
  vim.ui.open = function(url) _G.opened_url = url end
  local system = vim.system
  vim.system = function(command, options, ...)
    if command[1] ~= 'osascript' then return system(command, options, ...) end
    _G.opened_url = options.stdin:match('"(.*)"')
  end`

let started = 0

/** A real Neovim with a screen, on a machine's cleared environment. */
export class Neovim {
  readonly screen = new Screen()
  readonly api: NeovimClient

  private constructor(readonly process: ChildProcess) {
    this.api = attach({ proc: process, options: { logger } })
    this.api.on('notification', (name: string, events: any[]) =>
      name === 'redraw' ? this.screen.draw(events) : this.screen.emit(name),
    )
  }

  static async start(
    machine: Machine,
    { options = '', init, cwd, args = [], env, stock, headless }: Start = {},
  ): Promise<Neovim> {
    const config = join(machine.root, `init-${++started}.lua`)
    const setup = `vim.opt.runtimepath:append([[${runtime}]])\nrequire('vibing').setup(${options})`
    machine.write(config, `${stock ? 'notices = {}' : harness}\n${init ?? setup}`)
    const embed = headless ? ['--embed', '--headless'] : ['--embed']
    const child = spawn(findNeovim() ?? 'nvim', [...embed, '-i', 'NONE', '-u', config, ...args], {
      cwd: cwd ?? machine.project,
      env: { ...machine.env, ...env },
    })
    child.stdin.on('error', () => {})
    child.stderr.resume()
    const neovim = new Neovim(child)
    if (!headless) await neovim.api.request('nvim_ui_attach', [120, 40, { ext_linegrid: true }])
    await neovim.until('vim.v.vim_did_enter == 1')
    return neovim
  }

  lua(code: string, ...args: any[]): Promise<any> {
    return this.api.lua(code, args)
  }

  /** The value of a Lua expression. */
  get(expression: string): Promise<any> {
    return this.lua(`return ${expression}`)
  }

  async until(expression: string): Promise<void> {
    await expect.poll(() => this.get(expression), { message: expression, ...patiently }).toBeTruthy()
  }

  /** The plugin waits only a second for a typed command, but for the answer if keys are pending. So one is queued. */
  command(command: string): Promise<void> {
    const keyToCome = command.includes('Vibing') ? String.raw`call feedkeys("\<Ignore>", 'n') | ` : ''
    return this.api.command(keyToCome + command)
  }

  /** As if typed, with `<CR>` and the like. Settles once Neovim has acted on them all. */
  async keys(keys: string): Promise<void> {
    const typed = once(this.screen, 'typed')
    await this.api.input(`${keys}<Cmd>call rpcnotify(1, 'typed')<CR>`)
    await typed
  }

  /** Types a message at the end of the chat, and presses the send key. */
  send(message: string): Promise<void> {
    return this.keys(`GA${message.replaceAll('<', '<lt>')}<Esc><CR>`)
  }

  /** Sends, and waits for `VibingResponseDone`. */
  async turn(message: string): Promise<void> {
    await this.lua(`_G.turn_ended = false
      vim.api.nvim_create_autocmd('User', { pattern = 'VibingResponseDone', once = true, command = 'lua turn_ended = true' })`)
    await this.send(message)
    await this.until('turn_ended')
  }

  text(buffer = 0): Promise<string> {
    return this.get(`table.concat(vim.api.nvim_buf_get_lines(${buffer}, 0, -1, false), '\\n') .. '\\n'`)
  }

  path(): Promise<string> {
    return this.get('vim.api.nvim_buf_get_name(0)')
  }

  /** Waits until the buffer holds the text. */
  async holds(text: string, buffer = 0): Promise<void> {
    await expect.poll(() => this.text(buffer), patiently).toContain(text)
  }

  /** Waits until the text is on the screen. */
  async shows(text: string): Promise<void> {
    await expect.poll(() => this.screen.text, patiently).toContain(text)
  }

  /** Waits for a message that holds the text, and forgets all so far. */
  async notified(text: string): Promise<void> {
    await expect.poll(() => this.get(`table.concat(notices, '\\n')`), patiently).toContain(text)
    await this.lua('notices = {}')
  }

  /** What the next prompts get: part of an item's label, or the text to type. */
  async willAnswer(...answers: string[]): Promise<void> {
    await this.lua('answers = ...', answers)
  }

  async quit(): Promise<void> {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return
    this.api.notify('nvim_input', ['<C-\\><C-n>:qa!<CR>'])
    const force = setTimeout(() => this.process.kill('SIGKILL'), 5000)
    await once(this.process, 'exit')
    clearTimeout(force)
  }
}

const patiently = { timeout: 30_000, intervals: [10, 20, 50, 100] }

/** Adds `neovim()`, which starts one more Neovim. A Lua error in any of them fails the test. */
export const test = base.extend<{ neovim: (start?: Start) => Promise<Neovim> }>({
  neovim: async ({ machine }, use, info) => {
    const all: Neovim[] = []
    await use(async (start) => {
      all.push(await Neovim.start(machine, start))
      return all.at(-1)!
    })
    const messages: string[] = []
    for (const neovim of all.filter(({ process }) => process.exitCode === null)) {
      if (info.status !== info.expectedStatus) await info.attach('screen', { body: neovim.screen.text })
      await neovim.api.input('<C-\\><C-n>')
      messages.push(await neovim.get(`vim.fn.execute('messages') .. table.concat(notices, '\\n')`))
      await neovim.quit()
    }
    // The bridge may be one that a Neovim started.
    await machine.vibeward('stop')
    if (info.status !== info.expectedStatus) await info.attach('messages', { body: messages.join('\n') })
    try {
      machine.bridgeOutput += machine.read(join(machine.data, 'bridge.log'))
    } catch {
      // None did.
    }
    expect(messages.join('\n')).not.toMatch(/stack traceback|E5108|\.lua:\d+|out of step/)
  },
})
