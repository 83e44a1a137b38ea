import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { stampOf } from '#core/chat/time'
import type { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { chatFile } from '../support/chat-files'
import { expect, test } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { screenshots } from '../support/screenshots'
import { use } from '../support/script'

const hour = 3_600_000

/** Starts the bridge with a wall clock that can jump while its timers do not, as when a laptop wakes. */
async function startWithClock(machine: Machine) {
  const [preload, offsetFile] = [join(machine.root, 'clock.cjs'), join(machine.root, 'clock-offset')]
  let offset = 0
  machine.write(offsetFile, '0')
  machine.write(
    preload,
    `const real = Date.now
     Date.now = () => real() + Number(require('fs').readFileSync(${JSON.stringify(offsetFile)}, 'utf8'))`,
  )
  await machine.vibeward('trust')
  const args = ['--require', preload, machine.cli, machine.project, '--no-open']
  const start = () =>
    machine.adoptBridge(spawn(process.execPath, args, { cwd: machine.home, env: machine.env }))
  await start()
  return {
    start,
    jump: (ms: number) => machine.write(offsetFile, String((offset += ms))),
    /** In Unix seconds. */
    inAnHour: () => Math.round((Date.now() + offset + hour) / 1000),
  }
}

const timed = test.extend<{ clock: Awaited<ReturnType<typeof startWithClock>> }>({
  // Automatic, so that it comes before `client`, which would start a bridge of its own.
  clock: [({ machine }, provide) => startWithClock(machine).then(provide), { auto: true }],
})

const draftOf = (chat: ChatDriver) => chat.text.split('## User <!-- unsent -->').at(-1)?.trim() ?? ''
const type = (chat: ChatDriver, text: string) => chat.call('draft', { base: draftOf(chat), text })
const set = (client: AppClient, key: string, value: unknown) => client.call('settings.set', { key, value })
const turnsDone = (chat: ChatDriver, count: number) =>
  chat.until(() => chat.turns.length >= count && chat.state.status !== 'responding')

timed(
  'scheduled sends outlast a crash and a clock jump, and fire once',
  async ({ machine, clock, client }) => {
    const { model } = machine
    const run = (name: string, argument = '') =>
      client.call('chats.command', { projectId: client.projectId, name, argument })
    async function scheduled(text: string, when: string) {
      const chat = await ChatDriver.create(client)
      await type(chat, text)
      await chat.command('schedule', when)
      return chat
    }
    const outside = join(machine.root, 'outside.txt')
    machine.write(outside, 'OUTSIDE-MARK')
    machine.write('.claude/commands/nightly.md', 'Run the NIGHTLY checks')

    const edited = await ChatDriver.create(client)
    await expect(edited.command('schedule', '1h')).rejects.toThrow('nothing to schedule')
    await type(edited, '/clear')
    await expect(edited.command('schedule', '1h')).rejects.toThrow('is a command')
    await type(edited, 'First wording')
    await expect(edited.command('schedule')).rejects.toThrow('No usage limit is on record')
    await expect(edited.command('schedule', '0m')).rejects.toThrow('is not a time')
    await edited.command('schedule', '1h30m')
    await type(edited, '/nightly')

    const deleted = await scheduled('DELETED', '30m')
    await type(deleted, '')
    await type(deleted, 'HALF-TYPED')
    const byHand = await scheduled('BY-HAND', '30m')
    await byHand.send('BY-HAND', { base: 'BY-HAND' })
    await byHand.idle()
    const altered = await scheduled('Harmless', '90s')
    const broken = await scheduled('BROKEN', '90s')
    const later = await scheduled('LATER', stampOf(new Date(Date.now() + 48 * hour)).slice(0, -3))
    expect((await run('pending')).markdown.match(/scheduled send/g)).toHaveLength(4)

    await machine.stopBridge('SIGKILL')
    machine.write(
      altered.path,
      machine.read(altered.path).replace('Harmless', `/nightly ALTERED @${outside}`),
    )
    machine.write(broken.path, machine.read(broken.path).replace('working_dir: .', 'working_dir: gone'))
    const cloned = join(machine.project, '.vibing/chat/cloned.md')
    machine.write(cloned, `${chatFile()}CLONED\n`)
    machine.write(
      '.vibing/pending-resume.json',
      JSON.stringify({ [cloned]: { chat_file_path: cloned, kind: 'scheduled', resets_at: 1 } }),
    )
    await clock.start()
    await client.reconnect()
    for (const chat of [edited, altered, broken]) await chat.call('watch')
    expect((await ChatDriver.open(client, '.vibing/chat/cloned.md')).state.warnings.join()).toContain(
      'vibing.nvim had a send',
    )
    expect([edited, altered].map(({ state }) => state.pending.isAltered)).toEqual([false, true])

    clock.jump(2 * hour)
    await Promise.all([
      turnsDone(edited, 1),
      turnsDone(altered, 1),
      broken.until(() => broken.state.status === 'error'),
    ])
    expect(draftOf(edited)).toBe('')
    expect(model.last('ALTERED').raw).not.toMatch(/OUTSIDE-MARK/)
    expect(broken.state.warnings.join()).toMatch(/was not sent.*gone/)
    expect(draftOf(broken)).toBe('BROKEN')

    // A time in the past goes out within seconds, by when any repeat would have too.
    clock.jump(-2 * hour)
    await machine.stopBridge('SIGKILL')
    clock.jump(3 * hour)
    await clock.start()
    await client.reconnect()
    await turnsDone(await scheduled('PAST', '2020-01-01T07:05'), 1)
    expect(model.requests.map(({ prompt }) => prompt).sort()).toEqual([
      `/nightly ALTERED @${outside}`,
      'BY-HAND',
      'PAST',
      'Run the NIGHTLY checks',
    ])
    expect((await run('cancel-resume', 'all')).message).toBe('The send is cancelled.')
    expect(machine.read(later.path)).toContain('LATER')
    expect((await run('pending')).message).toBe('Nothing is scheduled or parked.')
  },
)

timed('a usage limit parks a message until it resets', async ({ machine, clock, client }) => {
  const { model } = machine
  const limited = () => ({ limit: { resetsAt: clock.inAnHour() } })
  const [chat, other] = [await ChatDriver.create(client, 'codex'), await ChatDriver.create(client, 'codex')]

  await test.step('it is tried three times', async () => {
    model.on('Refused', limited)
    await chat.send('Refused')
    for (const tries of [1, 2]) {
      await chat.until(() => chat.turns.length === tries && chat.state.pending)
      expect(chat.state).toMatchObject({
        status: 'idle',
        pending: { kind: 'parked', at: chat.state.limitResetsAt + 10_000 },
      })
      expect(draftOf(chat)).toBe('Refused')
      clock.jump(2 * hour)
    }
    await turnsDone(chat, 3)
    await chat.until(() => chat.state.limitResetsAt)
    expect(chat.state.status).toBe('error')
    expect(chat.state.pending).toBeUndefined()
  })

  await test.step('other chats on that agent are asked, until the limit is cleared', async () => {
    const claude = await ChatDriver.create(client)
    await claude.turn('Unaffected')
    expect((await other.send('Wait for me')).confirm.question).toContain('usage limit')
    await other.send('Wait for me', { choice: 'park' })
    expect(machine.read(other.path)).toMatch(/unsent -->\n\nWait for me\n$/)
    await other.command('cancel-resume')
    model.on('Wait for me', use('Bash', { command: 'ls' }), limited)
    expect(await other.send('Wait for me', { base: 'Wait for me' })).toEqual({})
  })

  await test.step('a turn that was cut short is continued', async () => {
    await other.until(() => other.state.pending)
    expect(draftOf(other)).toBe('Continue from where you left off.')
    clock.jump(2 * hour)
    await turnsDone(other, 2)
    expect(other.turns[1].outcome).toBe('done')
  })

  await test.step('with no reset time, auto-resume waits its delay and leaves the draft alone', async () => {
    await set(client, 'agent.auto_resume_on_limit.enabled', true)
    await set(client, 'agent.auto_resume_on_limit.prompt', 'Carry on')
    const claude = await ChatDriver.create(client)
    for (const text of ['Busy', 'Carry on'])
      model.on(text, { error: { status: 429, type: 'rate_limit_error', message: 'Slow down' } })
    await claude.send('Busy')
    await claude.until(() => claude.state.pending?.kind === 'resume')
    await type(claude, 'My next thought')
    clock.jump(301_000)
    await turnsDone(claude, 2)
    expect(claude.text).toContain('\nCarry on\n')
    expect(draftOf(claude)).toBe('My next thought')
    expect(claude.state.pending).toBeUndefined()
  })
})

test('a large chat is asked about when its cache has expired, then compacted', async ({
  machine,
  client,
}) => {
  const { model } = machine
  const longAgo = new Date(Date.now() - hour)
  for (const [name, at, footer, asks] of [
    ['exact', longAgo, '### Tokens <!-- context=205431 -->\n\ncontext 205k · 1 request', true],
    ['rounded', longAgo, '### Tokens\n\ncontext 1.2M · 1 request', true],
    ['small', longAgo, '### Tokens <!-- context=149999 -->\n\ncontext 150k · 1 request', false],
    ['recent', new Date(), '### Tokens <!-- context=205431 -->\n\ncontext 205k · 1 request', false],
  ] as const) {
    const path = `.vibing/chat/${name}.md`
    machine.write(
      path,
      chatFile({
        at,
        fields: 'session_id: gone\nworking_dir: gone\nmodel: opus',
        reply: `Done.\n\n${footer}`,
      }),
    )
    const old = await ChatDriver.open(client, path)
    if (!asks) {
      await expect(old.send('Next')).rejects.toThrow('working_dir')
      continue
    }
    expect((await old.send('Next')).confirm.question).toMatch(/all (205k|1\.2M) tokens/)
    const moved = await ChatDriver.open(client, (await old.send('Next', { choice: 'new-chat' })).openChat)
    expect([draftOf(moved), moved.state.model]).toEqual(['Next', 'opus'])
  }

  await set(client, 'agent.token_usage.auto_compact.enabled', true)
  await set(client, 'agent.token_usage.auto_compact.at', 160_000)
  await set(client, 'agent.token_usage.auto_compact.focus', 'the KIWI')
  const chat = await ChatDriver.create(client)
  model.on('Grow', { text: 'Grown', inputTokens: 170_000 })
  await chat.turn('Grow')
  machine.write(
    chat.path,
    machine.read(chat.path).replace(/(?<=Assistant <!-- ).*(?= -->)/, stampOf(longAgo)),
  )
  await chat.until(() => chat.text.includes(stampOf(longAgo)))
  expect((await chat.send('Onward')).confirm).toBeDefined()
  await chat.send('Onward', { choice: 'send-anyway' })
  await turnsDone(chat, 3)
  await chat.turn('Again')
  expect(chat.text.match(/^(\/compact.*|Onward|Again|> The conversation was compacted\.)$/gm)).toEqual([
    '/compact the KIWI',
    '> The conversation was compacted.',
    'Onward',
    'Again',
  ])
  expect(model.requests.find(({ prompt }) => prompt.includes('the KIWI'))?.raw).toContain('Grown')
  expect(model.last('Again').raw).not.toContain('Grown')
})

test('the app schedules, parks and cancels from the composer', async ({ app, machine }) => {
  const button = (name: string) => app.getByRole('button', { name, exact: true })
  const box = app.getByLabel('Message', { exact: true })
  const mark = app
    .getByRole('navigation', { name: 'Chat list' })
    .getByRole('img', { name: /Scheduled for|Parked/ })
  await button('New chat').click()
  await app.getByLabel('Agent', { exact: true }).selectOption('codex')
  await box.fill('Run the release checks')
  await button('Schedule').click()
  await app.getByLabel('When').fill('soon')
  await app.keyboard.press('Enter')
  await expect(app.getByRole('alert')).toContainText('"soon" is not a time')
  await app.getByLabel('When').fill('1h30m')
  await expect(app.getByRole('dialog')).toContainText('Goes out')
  await screenshots(app, 'schedule')
  await app.keyboard.press('Enter')
  await expect(mark).toBeVisible()
  await app.reload()
  await expect(box).toHaveValue('Run the release checks')
  await screenshots(app, 'scheduled')
  await button('Cancel').click()
  await expect(mark).toBeHidden()

  machine.model.on('release checks', { limit: { resetsAt: Math.round((Date.now() + hour) / 1000) } })
  await button('Send').click()
  await expect(app.getByText('Parked by a usage limit until')).toBeVisible()
  await expect(box).toHaveValue('Run the release checks')
  await box.fill('')
  await expect(mark).toBeHidden()
  await box.fill('Write the notes')
  await box.press('Enter')
  await screenshots(app, 'limit-question')
  await button('Send after the reset').click()
  await expect(mark).toBeVisible()
  await expect(box).toHaveValue('Write the notes')

  await button('Schedule').click()
  await app.getByLabel('When').fill('1s')
  await app.keyboard.press('Enter')
  await expect(app.getByRole('log')).toContainText('Write the notes')
  await expect(box).toHaveValue('')
})
