import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { addNode, editNode, nodeRow } from '../support/context-editor'
import { expect } from '../support/fixtures'
import { catchBrowserLaunch, provideNpm, publishSource } from '../support/installing'
import type { Machine } from '../support/machine'
import { connectMcp } from '../support/mcp-client'
import { test } from '../support/neovim'
import { gate, say, use } from '../support/script'
import { waitUntilInstalled } from '../support/service-worker'

// Vibeward as a person gets it, by `npm start` in a clone, outside the checkout.

test.setTimeout(600_000)

const rule = 'Salutations end with a zebra.'
const button = (app: Page, name: string) => app.getByRole('button', { name, exact: true })
const screen = (app: Page, name: string) =>
  app.getByRole('navigation', { name: 'Screens' }).getByRole('link', { name }).click()

async function send(app: Page, text: string): Promise<void> {
  await app.getByLabel('Message', { exact: true }).fill(text)
  await button(app, 'Send').click()
}

async function chatGuidedByTheRule(app: Page, machine: Machine): Promise<void> {
  const greet = join(machine.project, 'src/greet.js')
  machine.model.on(
    'Fix the salutation',
    use('mcp__vibeward__vibeless_declare_intent', { description: 'fix the salutation' }),
    ({ toolResults }) =>
      use('mcp__vibeward__vibeless_get_node', { node_id: /\[(\S+)\] Greetings/.exec(toolResults[0])?.[1] }),
    use('Read', { file_path: greet }),
    use('Edit', { file_path: greet, old_string: 'Helo', new_string: 'Hello' }),
    use('Bash', { command: 'node --check src/greet.js; node -p 6*7' }),
    say('It is **fix', 'ed**.'),
  )
  await screen(app, 'Chats')
  await button(app, 'New chat').click()
  await send(app, 'Fix the salutation')
  await button(app, 'Allow once').click()
  await expect(app.getByRole('log').locator('.markdown strong')).toHaveText('fixed')
  await app
    .getByRole('region', { name: 'Modified Files' })
    .getByRole('button', { name: /^src\/greet\.js/ })
    .click()
  await expect(app.getByRole('log')).toContainText("+export const greet = (name) => 'Hello, ' + name")
  const { toolResults } = machine.model.last('Fix the salutation')
  expect(toolResults[1]).toContain(rule)
  expect(toolResults[4]).toContain('42')
}

test(
  'from a fresh clone to a chat in the app and in Neovim, guided by the spec map',
  { tag: '@slow' },
  async ({ machine, page: app, context, neovim }) => {
    const clone = join(machine.root, 'vibeward')
    const plugin = {
      init: `vim.opt.runtimepath:append([[${clone}/bridge/neovim/runtime]]) require('vibing').setup()`,
    }
    machine.cli = join(clone, 'dist/bridge/cli.js')
    const bridgeStatus = async () => JSON.parse((await machine.vibeward('status', '--json')).stdout)

    await test.step('npm start opens the paired app, where a project is added and trusted', async () => {
      provideNpm(machine)
      const opened = catchBrowserLaunch(machine)
      machine.git('clone', '-q', publishSource(machine), clone)
      await machine.adoptBridge(spawn('npm', ['start'], { cwd: clone, env: machine.env }))
      await expect.poll(() => machine.read(opened)).toContain('#pair=')
      const installed = readdirSync(join(clone, 'node_modules'))
      for (const tool of ['playwright', 'typescript', 'esbuild']) expect(installed).not.toContain(tool)
      await app.goto(machine.read(opened))
      await app.getByLabel('Project folder').fill(machine.project)
      await button(app, 'Add project').click()
      await button(app, 'Trust project').click()
    })

    await test.step('a rule is written, then edited and found offline, and syncs', async () => {
      await screen(app, 'Context Editor')
      await addNode(app, 'Greetings', 'Always greet by first name.', 'rule')
      await app.getByLabel('Glob pattern').fill('src/**/*.js')
      await app.getByLabel('Select node').selectOption({ label: 'Greetings' })
      await button(app, 'Add mapping').click()
      await waitUntilInstalled(app)
      await machine.vibeward('stop')
      await context.setOffline(true)
      await app.reload()
      await expect(nodeRow(app, 'Greetings')).toContainText('Always greet by first name.')
      await editNode(app, 'Greetings', rule)
      await screen(app, 'Search')
      await app.getByRole('searchbox').fill('zebras')
      await expect(app.getByRole('link', { name: 'Greetings' })).toBeVisible()
      await context.setOffline(false)
      await machine.startBridge()
      await expect.poll(async () => (await machine.vibeward('search', 'zebra')).stdout).toContain('Greetings')
    })

    await test.step('the agent reads the rule, edits, and is allowed a command', () =>
      chatGuidedByTheRule(app, machine))

    const editor = await neovim(plugin)
    const [file] = readdirSync(join(machine.project, '.vibing/chat')).map((name) => `.vibing/chat/${name}`)
    await test.step('Neovim shows the same chat, and the next reply streams in both', async () => {
      const middle = gate()
      machine.model.on('From Neovim', say('Seen in both', middle.wait, ' windows.'))
      await editor.command(`VibingChat ${file}`)
      await editor.holds('It is **fixed**.')
      await editor.send('From Neovim')
      await editor.shows('Seen in both')
      await expect(app.getByRole('log')).toContainText('Seen in both')
      middle.open()
      await expect(button(app, 'Stop')).toBeHidden()
    })

    await test.step('after a kill the chat is whole, and its session resumes', async () => {
      const before = await editor.text()
      await machine.stopBridge('SIGKILL')
      expect(machine.read(file)).toContain('Seen in both windows.')
      await machine.startBridge()
      machine.model.on('Still there', 'Still here.')
      await send(app, 'Still there?')
      await editor.holds('Still here.')
      expect(machine.model.last('Still there').raw).toContain('Seen in both windows.')
      expect(await editor.text()).toContain(/session_id: .*/.exec(before)![0])
    })

    await test.step('with the browser closed, MCP reads the map and Neovim starts its own bridge', async () => {
      await app.close()
      await editor.quit()
      await Promise.all([once(machine.bridge!, 'exit'), machine.vibeward('stop')])
      const mcp = await connectMcp(machine)
      expect(await mcp.call('vibeless_declare_intent', { description: 'salutations' })).toContain(rule)
      await mcp.close()

      expect(await bridgeStatus()).toEqual({ running: false })
      const alone = await neovim(plugin)
      machine.model.on('Alone', 'No browser needed.')
      await alone.command('VibingChat')
      await alone.turn('Alone')
      await alone.holds('No browser needed.')
      expect(await bridgeStatus()).toMatchObject({ running: true })
    })
  },
)
