import { cpSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { addNode } from '../support/context-editor'
import { expect, test } from '../support/fixtures'
import { use } from '../support/script'
import { waitUntilInstalled } from '../support/service-worker'
import { checkout } from '../support/tools'

test(
  'an update is offered, and keeps the outbox, the draft and the approval that was open',
  { tag: '@slow' },
  async ({ machine, page }) => {
    const installed = join(machine.root, 'installed')
    function install(): void {
      for (const part of ['dist', 'package.json', 'bridge/features/plugins/bundled'])
        cpSync(join(checkout, part), join(installed, part), { recursive: true })
    }
    install()
    // Made into an older build, whose files the service worker does not take for the new ones.
    await machine.startBridge()
    const digest = /\+([\da-f]{8})/.exec((await machine.vibeward('status')).stdout)![1]
    await machine.stopBridge()
    for (const name of readdirSync(join(installed, 'dist'), { recursive: true, encoding: 'utf8' })) {
      const path = join(installed, 'dist', name)
      if (!name.endsWith('.js')) continue
      machine.write(
        path,
        machine.read(path).replaceAll(digest, 'older').replaceAll('revision:null', 'revision:"older"'),
      )
    }
    machine.cli = join(installed, 'dist/bridge/cli.js')
    await machine.vibeward('trust')
    await page.goto(await machine.startBridge())

    const box = page.getByLabel('Message', { exact: true })
    for (const prompt of ['Run', 'I approved'])
      machine.model.on(prompt, use('Bash', { command: 'touch ran' }))
    await page.getByRole('button', { name: 'New chat' }).click()
    await box.fill('Run')
    await box.press('Enter')
    const chats = join(machine.project, '.vibing/chat')
    const saved = () =>
      machine.read(
        join(
          chats,
          readdirSync(chats).find((name) => name.endsWith('.md'))!,
        ),
      )
    await expect.poll(saved).toContain('approval required')
    await waitUntilInstalled(page)
    await machine.stopBridge('SIGKILL')
    await box.fill('Typed meanwhile')

    install()
    await machine.startBridge()
    // The old app goes on taking edits, which the new bridge must not hear of from it.
    const update = page.getByRole('button', { name: 'Update' })
    await update.waitFor()
    await page.getByRole('link', { name: 'Context Editor' }).click()
    await addNode(page, 'Waiting', 'Made by the old app')
    const found = async () => (await machine.vibeward('search', 'old app')).stdout
    expect(await found()).not.toContain('Waiting')
    await page.goBack()
    await update.click()
    await expect.poll(found).toContain('Waiting')
    await page.getByRole('button', { name: 'Allow once' }).click()
    await expect.poll(() => readdirSync(machine.project)).toContain('ran')
    await expect(box).toHaveValue('Typed meanwhile')
  },
)

test('a running bridge goes on when its package is replaced', async ({ machine }) => {
  const installed = join(machine.root, 'installed')
  const install = (part: string) => cpSync(join(checkout, part), join(installed, part), { recursive: true })
  for (const part of ['dist', 'package.json', 'bridge/features/plugins/bundled']) install(part)
  machine.cli = join(installed, 'dist/bridge/cli.js')
  await machine.vibeward('trust')
  const client = await AppClient.pair(await machine.startBridge())
  rmSync(join(installed, 'dist'), { recursive: true })

  // Reverting is loaded when it is first used, and the topology is worked out by a process of its own.
  const before = machine.read('src/greet.js')
  machine.model.on('Empty it', use('Bash', { command: 'echo > src/greet.js' }))
  const chat = await ChatDriver.create(client)
  await chat.command('allow', 'Bash')
  await chat.turn('Empty it')
  await chat.command('revert', JSON.stringify({ patch: chat.turns[0].changes.patch, commands: 'revert' }))
  expect(machine.read('src/greet.js')).toBe(before)
  expect(machine.model.last('Empty it').raw).toContain('vibing-worktree-create')
  expect(
    await client.call('topology.file', { projectId: client.projectId, path: 'src/greet.js' }),
  ).toBeTruthy()
  expect(await (await fetch(machine.origin)).text()).toContain('<title>Vibeward')

  await machine.stopBridge()
  install('dist')
  await machine.startBridge()
  expect(readdirSync(join(machine.data, 'run/builds'))).toHaveLength(1)
})
