import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expectAccessible } from '../support/accessibility'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { callTools, chatTool, makeWorker, messageTo } from '../support/chat-tools'
import { expect } from '../support/fixtures'
import { test } from '../support/neovim'
import { screenshots } from '../support/screenshots'
import { gate, say, use } from '../support/script'

test(
  'the tree is live and cancels, and one inbox holds what waits in any project',
  { tag: '@slow' },
  async ({ machine, client, app }) => {
    const { model } = machine
    await app.evaluate(() =>
      Object.assign(navigator, { setAppBadge: async (badge: number) => Object.assign(window, { badge }) }),
    )
    const lead = await ChatDriver.create(client)
    await lead.command('set-title', 'Release 2')
    const docs = await makeWorker(machine, lead, { task: 'Rewrite the manual' })
    const build = await makeWorker(machine, lead, { task: 'Mend the build', agent: 'codex' })
    const below = await makeWorker(machine, build, { task: 'Find the slow test' })
    const held = gate()
    model.on(
      'Write it',
      use('Write', { file_path: join(machine.project, 'MANUAL.md'), content: 'One\nTwo\n' }),
      'Written',
    )
    model.on(
      'Build it',
      chatTool(...messageTo(below, 'Find it')),
      use('Bash', { command: 'touch built' }),
      say(held.wait),
    )
    model.on('Find it', say(held.wait))
    await callTools(machine, lead, messageTo(docs, 'Write it'), messageTo(build, 'Build it'))

    const other = join(machine.root, 'blog')
    machine.write(join(other, 'post.md'), 'Hello')
    await machine.vibeward('trust', other)
    const elsewhere = await AppClient.pair(
      /http:\S+/.exec((await machine.vibeward(other, '--no-open')).stdout)![0],
    )
    const asker = await ChatDriver.create(elsewhere)
    const questions = [{ question: 'Which tone?', options: [{ label: 'Plain' }, { label: 'Playful' }] }]
    model.on('Draft a post', chatTool('ask_user_question', { questions }), 'Drafted')
    await asker.send('Draft a post')

    const list = app.getByRole('navigation', { name: 'Chat list' })
    const titles = [/^Release 2/, /^Rewrite the manual/, /^Mend the build/, /^Find the slow test/]
    await expect(list.getByRole('link')).toHaveText(titles)
    await expect(app.getByRole('link', { name: 'Chats', exact: true })).toContainText(/^Chats2/)
    expect(await app.evaluate('badge')).toBe(2)

    await list.getByRole('link', { name: 'Rewrite the manual' }).click()
    const tree = app.getByRole('region', { name: 'Tree of chats' })
    await tree.getByRole('button', { name: 'Tree of 4 chats' }).click()
    const rows = tree.getByRole('listitem')
    await expect(rows).toHaveText([
      /Release 2.*Idle.*\$/,
      /manual.*Idle1 file/,
      /codexNeeds approval\d+ tokens/,
      /slow test.*Responding/,
    ])
    await tree.getByRole('button', { name: '1 file' }).click()
    await expect(rows.nth(1)).toContainText('MANUAL.mdadded+2')
    await screenshots(app, 'tree')
    await expectAccessible(app)

    await app.getByRole('link', { name: 'Inbox' }).click()
    const post = app.getByRole('article', { name: 'Draft a post' })
    await expect(post).toContainText('blog')
    await post.getByLabel('Playful').check()
    await screenshots(app, 'inbox')
    await app
      .getByRole('article', { name: 'Mend the build' })
      .getByRole('button', { name: 'Allow once' })
      .click()
    await expect(app.getByRole('article')).toHaveCount(1)
    await post.getByRole('button', { name: 'Answer' }).click()
    await expect(app.getByText('Nothing waits for you')).toBeVisible()
    await asker.idle()
    expect(model.last('Draft a post').toolResults).toEqual(['Which tone? Playful'])
    await expect.poll(() => existsSync(join(machine.project, 'built'))).toBe(true)
    expect(await app.evaluate('badge')).toBe(0)
    elsewhere.socket.terminate()

    await list.getByRole('link', { name: 'Release 2' }).click()
    await expect(app.getByRole('log')).toContainText('Mend the build — status: waiting_approval')
    await screenshots(app, 'orchestrator')
    await tree.getByRole('button', { name: 'Cancel Mend the build and all below it' }).click()
    await expect(app.getByText('Stopped 2 chats.')).toBeVisible()
    await expect(rows).toHaveText([/Idle/, /Idle/, /Idle1 file/, /Idle/])
  },
)

test('in Neovim, a worker is a buffer, and the tree is drawn and cancelled', async ({
  machine,
  client,
  neovim,
}) => {
  const nvim = await neovim()
  await nvim.command('VibingChat')
  await expect.poll(() => nvim.path()).toContain('.vibing/chat/')
  const lead = await ChatDriver.open(client, (await nvim.path()).slice(machine.project.length + 1))
  const held = gate()
  machine.model.on('Take your time', say(held.wait))
  machine.model.on('Touch it', use('Bash', { command: 'touch it' }))
  const [{ bufnr, file_path }] = await callTools(machine, lead, ['chat_create', { task: 'Wait' }])
  expect(await nvim.lua('return vim.api.nvim_buf_get_name(...)', bufnr)).toBe(
    join(machine.project, file_path),
  )
  await callTools(machine, lead, ['chat_send_message', { bufnr, message: 'Take your time' }])
  await held.reached

  const tree = async (argument = '') => {
    await nvim.command(`VibingOrchestrationTree ${argument}`)
    await expect.poll(() => nvim.lua('return vim.fn.getline(1)')).toBe('# Orchestration tree')
    const lines = await nvim.lua('return vim.fn.getline(1, "$")')
    await nvim.command('close')
    return lines
  }
  expect(await tree()).toContain(`└─ ${file_path} (buffer ${bufnr}) [responding] Wait`)
  await nvim.command('VibingCancelTree')
  await nvim.notified('Stopped 1 chat.')
  expect(await tree(file_path)).toContain(`└─ ${file_path} (buffer ${bufnr}) [idle] Wait ←`)
  await nvim.command('VibingOrchestrationTree')
  await nvim.shows('Orchestration tree')
  await nvim.keys('/└─ ./e<CR>gf')
  await nvim.until(`vim.fn.bufnr() == ${bufnr} and vim.fn.winnr('$') == 1`)

  await nvim.command('VibingInbox')
  await nvim.notified('Nothing waits for you')
  await callTools(machine, lead, ['chat_send_message', { bufnr, message: 'Touch it' }])
  await nvim.until(`require('vibing').statusline():find('1 waiting')`)
  await nvim.willAnswer('Command: touch it')
  await nvim.command('VibingInbox')
  await nvim.shows('g1, g2… or <CR> on an option')
  await nvim.keys('g1')
  await expect.poll(() => existsSync(join(machine.project, 'it'))).toBe(true)
})
