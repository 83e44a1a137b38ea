import { spawn } from 'node:child_process'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { test as base, expect } from '../support/fixtures'
import { startGitHub } from '../support/github'
import { catchBrowserLaunch, provideNpm } from '../support/installing'
import type { Machine } from '../support/machine'
import { applyDiscount, freeShipping, logTotals, moneyRule, totalFile, writeShop } from './example-shop'
import { Guide } from './guide'

type GitHub = Awaited<ReturnType<typeof startGitHub>>

/** A git repository of Vibeward, which the page's command installs, or a tarball to take the place of its URL. */
type Source = { clone: string } | { tarball: string }

export const test = base.extend<{ walkThrough: (source: Source) => Promise<void> }>({
  viewport: { width: 1280, height: 900 },
  walkThrough: async ({ machine, page }, use) => {
    const github = await startGitHub(join(machine.root, 'github'), join(machine.root, 'bin'))
    provideNpm(machine)
    writeShop(machine)
    github.host(machine.project)
    await use((source) => walkThrough(machine, page, github, source))
    github.close()
  },
})

/** Runs the commands in a shell, with npm's global folder in the machine's own. Gives what the browser is sent to. */
async function install(machine: Machine, commands: string, source: Source): Promise<string> {
  const opened = catchBrowserLaunch(machine)
  const prefix = join(machine.root, 'global')
  machine.env.npm_config_prefix = prefix
  machine.env.PATH += `:${prefix}/bin`
  machine.cli = join(prefix, 'bin/vibeward')
  let script = commands.replace('~/code/shop', machine.project)
  if ('tarball' in source) script = script.replace(/"git\+.*"/, source.tarball)
  const cwd = 'clone' in source ? source.clone : machine.home
  await machine.adoptBridge(spawn('sh', ['-ec', script], { cwd, env: machine.env }))
  await expect.poll(() => machine.read(opened)).toContain('#pair=')
  return machine.read(opened)
}

async function walkThrough(machine: Machine, app: Page, github: GitHub, source: Source): Promise<void> {
  const guide = new Guide('getting-started.md', app)
  const { model } = machine
  const dialog = app.getByRole('dialog').last()
  const changes = app.getByRole('region', { name: 'Modified Files' })
  async function send(message: string): Promise<void> {
    await app.getByLabel('Message', { exact: true }).fill(message)
    await app.keyboard.press('Enter')
  }

  await guide.step('1. Install', async () => {
    await app.goto(await install(machine, guide.commands(), source))
    expect(machine.bridgeOutput).toMatch(/^ok +Claude Code/m)
    await guide.choose('Trust project')
  })

  await guide.step('2. Draft rules', async () => {
    await guide.choose('Import rules')
    await guide.choose('Approve all')
    await guide.choose('Draft rules')
    const add = dialog.getByRole('button', { name: guide.label('Add 3 rules') })
    await expect(dialog.getByRole('listitem', { name: 'No console.log' })).toContainText('AGENTS.md:3')
    await guide.picture(dialog)
    await add.click()
    await expect(app.getByText('3 of them enforced by checks')).toBeVisible()
  })

  await guide.step('3. Chat', async () => {
    await guide.choose('Start a chat')
    const message = guide.quote()
    model.on(message, ...applyDiscount(machine))
    await send(message)
    await guide.choose('Allow once')
    await expect(changes).toContainText(totalFile)
    await expect(app.getByRole('log')).toContainText('cart.percentOff')
    await app.getByRole('button', { name: guide.label('Receipt') }).click()
    await expect(app.getByRole('link', { name: 'Money is whole cents' })).toBeVisible()
    expect(model.last(message).raw).toContain(moneyRule)
    expect(model.last(message).toolResults.at(-1)).toContain('pass 1')
    await guide.picture()
  })
  const discounted = machine.read(totalFile)

  await guide.step('4. Watch a write be refused', async () => {
    const message = guide.quote()
    model.on(message, ...logTotals(machine))
    await send(message)
    await expect(changes).toHaveCount(2)
    await app.getByText(guide.label('Refused by a rule')).click()
    expect(model.last(message).toolResults[0]).toContain('No console.log')
    expect(machine.read(totalFile)).toContain("  log('total'")
    expect(machine.read(totalFile)).not.toContain('console.log')
    await app
      .getByRole('log')
      .getByText(message)
      .evaluate((bubble) => bubble.scrollIntoView())
    await guide.picture()
  })

  await guide.step('5. Undo', async () => {
    const typed = '\nexport const currency = "EUR"\n'
    machine.write(totalFile, machine.read(totalFile) + typed)
    await changes
      .last()
      .getByRole('button', { name: `${guide.label('Revert')} this turn` })
      .click()
    await expect.poll(() => machine.read(totalFile)).toBe(discounted + typed)
  })

  await guide.step('6. Take a ticket to a pull request', async () => {
    await guide.choose('Tickets')
    await app
      .getByRole('button', { name: guide.label('New ticket') })
      .first()
      .click()
    const name = guide.quote()
    const branch = 'free-shipping-from-50-euros'
    model.on(`Ticket: ${name}`, ...freeShipping(join(machine.project, '.vibing/worktrees', branch)))
    model.on('[Diff]', 'Ship orders from 50 euros for free\n\nSmaller orders still pay 4.90.')
    await dialog.getByLabel('Name').fill(name)
    await guide.choose('Create ticket')
    await guide.choose('Work on it in a new worktree')
    await guide.choose('Send')
    await expect(app.getByRole('log')).toContainText('now ship for free')
    expect(machine.read('src/billing/shipping.js')).not.toContain('5000')

    await app.getByRole('link', { name: guide.label('Inbox') }).click()
    await guide.choose('Review', app.getByRole('article', { name: branch }))
    await expect(dialog).toContainText('orderCents >= 5000')

    await guide.choose('Pull request…')
    const open = app.getByRole('button', { name: guide.label('Commit, push and open') })
    await expect(app.getByLabel('Description')).toHaveValue(/Smaller orders[^]*Ticket: [^]*passed/)
    await guide.picture(dialog)
    await open.click()
    await expect(app.getByText(/^Opened pull request/).last()).toBeVisible()
    expect(github.pulls).toMatchObject([
      { title: 'Ship orders from 50 euros for free', head: branch, base: 'main' },
    ])
    expect(github.shell(`git diff --name-only main ${branch}`)).toBe('src/billing/shipping.js')
  })
  guide.expectEnd()
}
