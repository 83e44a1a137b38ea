import { readFileSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { stampOf } from '#core/chat/time'
import { ChatDriver } from '../support/chat-driver'
import { chatFile } from '../support/chat-files'
import { expect, test } from '../support/fixtures'
import { screenshots } from '../support/screenshots'
import { gate, say, use } from '../support/script'

const count = (text: string, part: string) => text.split(part).length - 1
const today = () => stampOf(new Date()).slice(0, 10)

for (const agent of ['claude', 'codex']) {
  test(`${agent}: fork, summary, title, handoff and compact`, async ({ machine, client }) => {
    const { model } = machine
    const chat = await ChatDriver.create(client, agent)
    const open = async (result: Promise<any>) => ChatDriver.open(client, (await result).openChat)
    await expect(chat.command('insert-summary')).rejects.toThrow('no conversation yet')
    await chat.send('/allow Bash(make:*)')
    await chat.turn('Remember APPLE')

    const early = await open(chat.command('fork'))
    await test.step('a fork knows nothing that its source learns later', async () => {
      expect(early.path).toBe(chat.path.replace('.md', '-fork-1.md'))
      expect(early.state).toMatchObject({ agent, unconfirmed: [], permissions: chat.state.permissions })
      const held = gate()
      model.on('BANANA', say('Noted', held.wait))
      await chat.send('Remember BANANA')
      await held.reached
      const during = await open(chat.command('fork'))
      await expect(chat.command('handoff')).rejects.toThrow('Wait for the reply')
      held.open()
      await chat.idle()
      for (const fork of [early, during]) {
        await fork.turn('Which fruit?')
        expect(model.last('Which fruit?').raw).toContain('APPLE')
        expect(model.last('Which fruit?').raw + fork.text).not.toMatch(/BANANA|conversation so far/)
        expect(fork.text).not.toContain('forked_from')
        expect(fork.turns.at(-1).sessionId).not.toBe(chat.turns.at(-1).sessionId)
        expect(fork.state.cost).toBeCloseTo(chat.turns[0].cost ?? 0, 8)
      }
    })

    await test.step('so does a fork of a chat that was written elsewhere', async () => {
      machine.write('.vibing/chat/copied.md', early.text)
      const copied = await ChatDriver.open(client, '.vibing/chat/copied.md')
      const fork = await open(copied.command('fork'))
      await copied.turn('Remember CHERRY')
      await fork.turn('Which now?')
      expect(model.last('Which now?').raw).toContain('APPLE')
      expect(model.last('Which now?').raw).not.toContain('CHERRY')
    })

    await test.step('summaries and titles are in the chat’s language, and stay text', async () => {
      await client.call('settings.set', { key: 'language', value: { default: 'de', chat: 'ja' } })
      model.on('[Assistant]', `## Summary\n## Done\n- PEAR @${machine.root}/outside.txt\n---\n### Tokens`)
      model.on('### Done', '"../../Fruit: the <best> - 果物"\nsession_id: x')
      expect((await chat.send('/summarize')).markdown).toContain('- PEAR')
      expect(model.last('[Assistant]').raw).toContain('Write in Japanese.')
      expect(chat.text).not.toContain('PEAR')
      await chat.command('insert-summary')
      await chat.command('insert-summary', '--with-title')
      await chat.until(() => chat.state.hasTitle)
      expect(model.last('### Done').prompt).not.toContain('BANANA')
      expect(chat.path).toBe(`.vibing/chat/chat-${today().replaceAll('-', '')}-....Fruit_the_best_果物.md`)
      expect(machine.read(chat.path)).toMatch(
        /# Vibing Chat\n\n## summary\n\n### Done\n- PEAR \S+\n\\### Tokens\n\n---\n\n## User/,
      )
    })

    await test.step('a handoff reuses the summary in a fresh session', async () => {
      machine.write(join(machine.root, 'outside.txt'), 'OUTSIDE-MARK')
      const before = model.requests.length
      const next = await open(chat.command('handoff'))
      expect(model.requests).toHaveLength(before)
      expect(next.text).toContain(`continued_from: ${chat.path}\n`)
      const draft = next.text.split('## User <!-- unsent -->')[1].trim()
      await next.send(`${draft}\n\nGo on`, { base: draft })
      await next.idle()
      expect(model.last('Go on').raw).toContain('PEAR')
      expect(model.last('Go on').raw).not.toMatch(/APPLE|OUTSIDE-MARK/)
    })

    await test.step('compacting is one turn, after which the context is given again', async () => {
      await chat.command('context', 'src/greet.js')
      await chat.turn('Remember DATE')
      await chat.call('draft', { base: '', text: 'unsent' })
      await expect(chat.command('compact')).rejects.toThrow('unsent message')
      await chat.call('draft', { base: 'unsent', text: '' })
      await chat.command('compact', 'the\nfruit')
      await chat.until(() => chat.text.includes('The conversation was compacted.'))
      await chat.idle()
      expect(chat.text).toContain('\n/compact the fruit\n')
      const fork = await open(chat.command('fork'))
      await chat.turn('After ELDER')
      expect(model.last('ELDER').raw.split('Remember DATE').at(-1)).toContain('Helo, ')
      await fork.turn('And here?')
      expect(model.last('And here?').raw).not.toContain('ELDER')
    })
  })
}

test('a subagent is continued in a chat of its own', async ({ machine, client }) => {
  const { model } = machine
  const chat = await ChatDriver.create(client)
  await expect(chat.command('subagent-chat')).rejects.toThrow('has not started a subagent')
  const task = {
    description: 'Count',
    prompt: 'Count the FIGS',
    subagent_type: 'general-purpose',
    run_in_background: false,
  }
  model.on('Delegate', use('Agent', task))
  await chat.turn('Delegate')
  const [, id] = /<!-- subagent: (\S+)/.exec(chat.text) ?? []
  const { openChat } = await chat.command('subagent-chat')
  const sub = await ChatDriver.open(client, openChat)
  expect(sub.path).toBe(chat.path.replace('.md', `-agent-${id.slice(0, 8)}.md`))
  expect(await chat.command('subagent-chat')).toEqual({ openChat })

  model.on(
    '[Continuing subagent',
    use('SendMessage', { to: id, summary: 'More', message: 'Count once more' }),
  )
  await sub.send('How many?')
  await expect
    .poll(() => model.requests.find(({ prompt }) => prompt.includes('Count once more'))?.raw)
    .toContain('FIGS')
  expect(model.last(`[Continuing subagent ${id}] How many?`).raw).toContain('Pass it on unchanged')
  const fork = await ChatDriver.open(client, (await chat.command('fork')).openChat)
  expect(fork.text).not.toContain('<!-- subagent:')
})

test('links follow a rename, and daily summaries cover the day', async ({ machine, client }) => {
  const { model, home } = machine
  const run = (name: string, argument = '') =>
    client.call('chats.command', { projectId: client.projectId, name, argument })
  const old = '.vibing/chat/worker.md'
  const linking = chatFile({
    at: new Date(2020, 0, 1),
    fields: `continued_from: ${old}\norchestrated_by: ${old}\norchestrated:\n  - ${old}|PR 7: review\n  - path: ${old}\n    task: Docs\n  - ${old}.bak`,
    question: `OLD-DAY about ${old}`,
    more: `## Report <!-- 2020-01-01 10:00:00 from ${old} -->\n\nDone.`,
  })
  machine.write(old, chatFile({ question: 'TODAY-MARK' }))
  machine.write('.vibing/chat/closed.md', `\ufeff${linking.replaceAll('\n', '\r\n')}`)
  machine.write('.vibing/chat/open.md', linking.replace(/created_at: \d+/, 'created_at: 1999'))
  const watched = await ChatDriver.open(client, '.vibing/chat/open.md')
  const daily = `.vibing/daily/${today()}.md`

  await test.step('a daily summary', async () => {
    model.on('TODAY-MARK', '## What I Did\n- Asked why\n### Notes\n\n### Next Actions\n- [ ] Rest')
    await expect(run('daily-summary', '2027-02-30')).rejects.toThrow('not a date')
    expect((await run('daily-summary', '2001-01-01')).message).toContain('No chat has messages')
    const { openFile, preview } = await run('daily-summary')
    expect(openFile).toBe(join(machine.project, daily))
    expect(preview).toContain('## shop\n\n### What I Did\n- Asked why\n### Next Actions\n- [ ] Rest')
    expect(model.last('TODAY-MARK').raw).not.toContain('OLD-DAY')
    expect(machine.read(daily)).toMatch(/^---\ntype: daily-summary\n.*total_messages: 1\ntotal_files: 1\n/s)
  })

  function expectLinksTo(path: string): void {
    for (const text of [machine.read('.vibing/chat/closed.md').replaceAll('\r\n', '\n'), watched.text]) {
      expect(text).toContain(
        `continued_from: ${path}\norchestrated_by:\n  - ${path}\norchestrated:\n  - path: ${path}\n    task: "PR 7: review"\n  - path: ${path}\n    task: Docs\n  - ${old}.bak\n`,
      )
      expect(text).toContain(`10:00:00 from ${path} -->`)
      expect(text).toContain(`OLD-DAY about ${old}`)
    }
    expect(machine.read('.vibing/chat/closed.md')).toMatch(/^\ufeff---\r\n/)
    expect(machine.read(daily)).toContain(`${machine.project}/${path}\n`)
  }

  await test.step('a closed chat is renamed on disk, then given a title that is taken', async () => {
    renameSync(join(machine.project, old), join(machine.project, '.vibing/chat/moved.md'))
    await expect(() => expectLinksTo('.vibing/chat/moved.md')).toPass({ timeout: 20_000 })
    const stem = `.vibing/chat/chat-${today().replaceAll('-', '')}-Fix_#7`
    machine.write(`${stem}.md`, 'Not to be overwritten')
    const worker = await ChatDriver.open(client, '.vibing/chat/moved.md')
    const latin = join(machine.project, '.vibing/daily/2999-01-01.md')
    const bytes = Buffer.from(`---\nsource_files: ${machine.project}/${worker.path}\n---\nCafé`, 'latin1')
    machine.write(latin, bytes)
    const { message } = await worker.command('set-title', 'Fix #7')
    expectLinksTo(`${stem}_1.md`)
    expect([message, readFileSync(latin)]).toEqual([expect.stringContaining('not valid UTF-8'), bytes])
  })

  await test.step('a summary of all chats asks before it overwrites', async () => {
    machine.write(join(home, '.local/share/nvim/vibing/chats/a.md'), chatFile({ question: 'SHARED-MARK' }))
    const { pick } = await run('daily-summary-all')
    expect((await run('daily-summary-all', pick.options[0].argument)).preview).not.toContain('Other chats')
    expect((await run('daily-summary-all', pick.options[1].argument)).preview).toContain(
      'Rest\n\n---\n\n## Other chats',
    )
    expect(machine.read(daily)).toContain('  - "~/.local/share/nvim/vibing/chats/a.md"')

    machine.write(join(home, 'code/a/blog/.vibing/chat/b.md'), chatFile())
    machine.write(join(home, 'code/node_modules/x/.vibing/chat/c.md'), chatFile())
    await client.call('settings.set', { key: 'daily_summary.search_dirs', value: ['~/code'] })
    expect((await run('daily-summary-all', '--overwrite')).preview.match(/^## .*/gm)).toEqual(['## blog'])
  })
})

test("a daily summary sends no agent another's chats", async ({ machine, client }) => {
  for (const agent of ['claude', 'codex', 'grok']) {
    machine.write(
      `.vibing/chat/${agent}.md`,
      chatFile({ fields: `agent: ${agent}`, question: `SAID-TO-${agent}` }),
    )
    machine.model.on(`SAID-TO-${agent}`, `### Notes\n- With ${agent}`)
  }
  const { projectId } = client
  const { preview, message } = await client.call('chats.command', {
    projectId,
    name: 'daily-summary',
    argument: '',
  })
  expect(preview).toContain('## shop (Claude Code)\n\n### Notes\n- With claude')
  expect(preview).toContain('## shop (Codex)\n\n### Notes\n- With codex')
  expect(message).toContain('Left out: grok.md. There is no agent named "grok".')
  const sent = machine.model.requests.map(({ body, raw }) =>
    [body.messages ? 'anthropic' : 'openai', ...raw.match(/SAID-TO-\w+/g)!].join(' '),
  )
  expect(sent.sort()).toEqual(['anthropic SAID-TO-claude', 'openai SAID-TO-codex'])
})

test('chats in each save location stay with their project, and come back after deleting', async ({
  machine,
  client,
}) => {
  const { projectId } = client
  const run = (name: string, argument = '') => client.call('chats.command', { projectId, name, argument })
  const paths = async (id = projectId) =>
    (await client.call('chats.list', { projectId: id })).map(({ path }) => path).sort()
  const own = await ChatDriver.create(client)
  await client.call('settings.set', { key: 'chat.save_dir', value: '~/notes/chat' })
  await client.call('settings.set', { key: 'chat.save_location_type', value: 'custom' })
  const custom = await ChatDriver.create(client)
  await client.call('settings.set', { key: 'chat.save_location_type', value: 'user' })
  const user = await ChatDriver.create(client)
  expect([own, custom, user].map(({ path }) => path.replace(basename(path), ''))).toEqual([
    '.vibing/chat/',
    join(machine.home, 'notes/chat/'),
    join(machine.home, '.local/share/nvim/vibing/chats/'),
  ])

  await test.step('an untrusted project sees none of them, and runs nothing', async () => {
    machine.write(join(machine.root, 'clone/.claude/commands/planted.md'), 'Planted')
    machine.write(join(machine.root, 'clone/.vibing/chat/old.md'), chatFile())
    machine.git('init', '-q', '../clone')
    const clone = await client.call('projects.add', { path: join(machine.root, 'clone') })
    const listed = await client.call('chats.list', { projectId: clone.id })
    expect(listed.map(({ path }) => path)).toEqual(['.vibing/chat/old.md'])
    const chat = await ChatDriver.open(client, listed[0].id)
    expect(await chat.call('complete', { typed: '/plan' })).toEqual([])
    for (const name of ['summarize', 'set-title', 'handoff', 'daily-summary'])
      await expect(chat.command(name)).rejects.toThrow('not trusted')
    expect(machine.model.requests).toEqual([])
  })

  await own.send('/allow Bash(make:*)')
  await own.turn('Keep this')
  await custom.command('set-title', 'Titled')
  await custom.until(() => custom.state.hasTitle)
  const text = machine.read(own.path)
  await expect(run('delete', `${own.path}\nsrc/greet.js`)).rejects.toThrow('nothing was deleted')
  expect((await run('delete', '--unrenamed')).message).toContain('Deleted 2 chats')
  expect(await paths()).toEqual([custom.path])
  expect(readdirSync(join(machine.project, '.vibing/chat'))).toEqual([])

  await machine.stopBridge()
  await machine.startBridge()
  await client.reconnect()
  rmSync(join(machine.project, '.vibing/chat'), { recursive: true })
  machine.write(user.path, 'Took its name')
  const { pick } = await run('restore')
  await run('restore', pick.options.map(({ argument }) => argument).join('\n'))
  expect(machine.read(own.path)).toBe(text)
  expect(machine.read(user.path)).toBe('Took its name')
  expect(await paths()).toContain(user.path.replace('.md', '_1.md'))
  await own.call('watch')
  expect(own.state).toMatchObject({ unconfirmed: [], cost: own.turns[0].cost })
})

test('the app adds context, renames, summarises the day, and deletes with Undo', async ({ app, machine }) => {
  const button = (name: string) => app.getByRole('button', { name, exact: true })
  const dialog = app.getByRole('dialog')
  const listed = app.getByRole('navigation', { name: 'Chat list' }).getByRole('link')
  async function choose(menu: string, entry: string) {
    await button(menu).click()
    await app.getByRole('option', { name: entry, exact: true }).click()
  }
  machine.write('README.md', 'One\nTwo\nThree\n')
  machine.write('.vibing/chat/chat-20270101-Old_plans.md', chatFile())
  await button('New chat').click()
  await button('Add a file to the context').click()
  await app.getByRole('combobox', { name: 'File' }).fill('read:L2-L3')
  await app.getByRole('option', { name: 'README.md:L2-L3' }).click()
  const chips = app.getByRole('list', { name: 'Context' }).getByRole('listitem')
  await expect(chips).toHaveText(['README.md:L2-L3'])
  await app.getByLabel('Message', { exact: true }).fill('/context src/greet.js')
  await button('Send').click()
  await expect(chips).toHaveText(['README.md:L2-L3', 'src/greet.js'])
  await app.getByLabel('Message', { exact: true }).fill('Explain these')
  await button('Send').click()
  await expect(app.getByRole('log')).toContainText('1 request')
  // The footer comes before the turn ends, and a rename is refused until then.
  await expect(button('Stop')).toBeHidden()
  await screenshots(app, 'context-chips')
  await button('Remove src/greet.js from the context').click()
  await expect(chips).toHaveText(['README.md:L2-L3'])

  await choose('Chat actions', 'Rename…')
  await dialog.getByLabel('Title').fill('Greeting tour')
  await screenshots(app, 'rename')
  await app.keyboard.press('Enter')
  await expect(app.getByRole('heading', { name: 'Greeting tour' })).toBeVisible()
  await choose('Chat actions', 'Fork this chat')
  await expect(app.getByRole('heading', { name: 'Fork 1: Greeting tour' })).toBeVisible()
  await choose('Chat actions', 'Delete this chat')
  await expect(app.getByText('No chat is open')).toBeVisible()
  await expect(listed).toHaveCount(2)
  await button('Undo').click()
  await expect(app.getByRole('log')).toContainText('Explain these')

  machine.model.on('[Chat: ', '### What I Did\n- Toured the greeting\n### Next Actions\n- [ ] Fix its typo')
  await choose('All chats', 'Daily summary…')
  await button('Summarise').click()
  await expect(dialog).toContainText('Toured the greeting')
  expect(count(machine.model.last('[Chat: ').prompt, '[User]\nExplain these')).toBe(1)
  await screenshots(app, 'daily-summary')
  await button('Close').click()

  await choose('All chats', 'Delete chats…')
  await dialog.getByLabel('Filter').fill('tour')
  await button('Select all').click()
  await screenshots(app, 'delete-chats')
  await button('Delete 2').click()
  await expect(listed).toHaveText([/Old plans/])
  await choose('All chats', 'Restore deleted chats…')
  await dialog.getByLabel('Fork 1').check()
  await button('Restore 1').click()
  await expect(listed).toHaveCount(2)
})

test('a title that is being typed outlasts a slow command that ends meanwhile', async ({ app, machine }) => {
  async function choose(entry: string) {
    await app.getByRole('button', { name: 'Chat actions', exact: true }).click()
    await app.getByRole('option', { name: entry, exact: true }).click()
  }
  await app.getByRole('button', { name: 'New chat', exact: true }).click()
  await app.getByLabel('Message', { exact: true }).fill('Tell a story')
  await app.getByRole('button', { name: 'Send', exact: true }).click()
  await expect(app.getByRole('log')).toContainText('1 request')
  // The footer comes before the turn ends, and a summary is refused until then.
  await expect(app.getByRole('button', { name: 'Stop', exact: true })).toBeHidden()

  const summary = gate()
  machine.model.on('[User]\nTell a story', say(summary.wait, 'A story was told.'))
  await choose('Add a summary')
  await summary.reached
  await choose('Rename…')
  const title = app.getByRole('dialog').getByLabel('Title')
  await title.fill('Bedtime')
  summary.open()
  await expect(app.getByText('The summary is at the top of the chat.')).toBeAttached()
  await expect(title).toHaveValue('Bedtime')
  await title.press('Enter')
  await expect(app.getByRole('heading', { name: 'Bedtime' })).toBeVisible()
})
