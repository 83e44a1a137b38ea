import { join } from 'node:path'
import { ChatDriver } from '../support/chat-driver'
import { expect, test as base } from '../support/fixtures'
import { cut, gate, say, think, together, use, type Step } from '../support/script'
import { screenshots } from '../support/screenshots'
import { addChatgptAccount } from './chatgpt-account'
import { addTroublesomeServers } from './mcp-server'

/** A person with a subscription, hooks and MCP servers of their own, and a Codex that tries again. */
const test = base.extend({
  machine: async ({ machine }, provide) => {
    delete machine.env.ANTHROPIC_API_KEY
    machine.env.CLAUDE_CODE_OAUTH_TOKEN = 'dummy'
    const command = 'if grep -q hunter2; then echo No passwords >&2; exit 2; fi'
    const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] }
    machine.write(join(machine.home, '.claude/settings.json'), JSON.stringify({ hooks }))
    const config = join(machine.home, '.codex/config.toml')
    machine.write(config, machine.read(config).replace('stream_max_retries = 0', 'stream_max_retries = 2'))
    addTroublesomeServers(machine)
    await provide(machine)
  },
})

const resetsAt = Math.round(Date.now() / 1000) + 3 * 3600
const limitHeaders = (fields: Record<string, string>) =>
  Object.fromEntries(
    Object.entries({ reset: `${resetsAt}`, 'representative-claim': 'five_hour', ...fields }).map(
      ([name, value]) => [`anthropic-ratelimit-unified-${name}`, value],
    ),
  )

for (const agent of ['claude', 'codex']) {
  test(
    `${agent}: retries, warnings, failures and what a server asks or shows all reach the chat`,
    { tag: '@slow' },
    async ({ machine, client, app }) => {
      const { model } = machine
      const chat = await ChatDriver.create(client, agent)
      await app.goto(new URL(`/chats/${chat.id}`, app.url()).href)
      await chat.command('allow', 'mcp__ops')

      await test.step('a broken response is replaced by its retry', async () => {
        const held = gate()
        model.on(
          'Begin',
          cut(together(think('Kept.'), say('Half a\n```js\nfence', held.wait))),
          'Whole answer',
        )
        await chat.send('Begin')
        await expect(app.getByRole('log')).toContainText('Half a')
        held.open()
        await chat.idle()
        expect(chat.text).toContain('Kept.\n\nWhole answer\n')
        await expect(app.getByRole('log')).not.toContainText('Half a')
      })

      await test.step("a server's form is asked until it fits, and its image is shown", async () => {
        model.on('Deploy', use('mcp__ops__deploy', {}), 'Deployed')
        await chat.send('Deploy')
        await expect(app.getByText('The MCP server ops asks: Where to deploy?')).toBeVisible()
        await screenshots(app, `elicitation-${agent}`)
        const copies = ['none', '2']
        for (let asked = 0; asked < 3; asked++) {
          const [{ question }] = (await chat.asked()).questions
          await chat.answer({ answers: [question.endsWith('Region:') ? 'eu' : copies.shift()] })
        }
        await chat.idle()
        expect(model.last('Deploy').toolResults[0]).toMatch(/"accept".*("eu".*:2|:2.*"eu")/)
        await expect(app.getByRole('img', { name: /^From / })).toBeAttached()
        expect(chat.text.match(/^> .*broken.*/gm)).toHaveLength(1)
      })

      await test.step('a limit that is near is said once', async () => {
        const headers = {
          ...limitHeaders({
            status: 'allowed_warning',
            '5h-utilization': '0.95',
            '5h-reset': `${resetsAt}`,
            '5h-surpassed-threshold': '0.9',
          }),
          'x-codex-primary-used-percent': '95',
          'x-codex-primary-window-minutes': '300',
          'x-codex-primary-reset-at': `${resetsAt}`,
        }
        model.on('Near', { ...use('Bash', { command: 'ls' }), headers }, { text: 'Listed', headers })
        await chat.turn('Near')
        expect(
          chat.text.split('> You have used 95% of your 5-hour limit. It resets in 3 hours.'),
        ).toHaveLength(2)
      })

      await test.step('a failure under extra usage is no limit, and is said in words', async () => {
        const headers = limitHeaders({ status: 'rejected', 'overage-status': 'allowed' })
        model.on(
          'Go on',
          { ...use('Bash', { command: 'ls' }), headers },
          { error: { status: 400, message: 'No such model' } },
        )
        await chat.turn('Go on')
        expect(chat.text).toMatch(/\*\*Error:\*\* (API Error: 400 )?No such model\n/)
        expect(chat.text.includes('Extra usage pays')).toBe(agent === 'claude')
        await screenshots(app, `notices-${agent}`)
        expect([chat.state.status, chat.state.pending, chat.state.limitResetsAt]).toEqual([
          'error',
          undefined,
          undefined,
        ])
      })

      await test.step('a limit parks the message until it resets', async () => {
        model.on('Once more', { limit: { resetsAt } })
        await chat.turn('Once more')
        expect((await chat.until(() => chat.state.pending)).at).toBeGreaterThanOrEqual(resetsAt * 1000)
      })
    },
  )
}

test('claude: says what a hook blocked, shows notes and server tools, and stays for its wake-ups', async ({
  machine,
  client,
}) => {
  const { model } = machine
  const chat = await ChatDriver.create(client)
  await chat.turn('It is hunter2')
  expect(chat.text).toMatch(/> UserPromptSubmit operation blocked by hook:\n> .*No passwords/)

  const made = [
    { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: {} },
    {
      type: 'web_search_tool_result',
      tool_use_id: 'srvtoolu_1',
      content: [{ type: 'web_search_result', url: 'https://example.com' }],
    },
  ]
  model.on('Search', { thinking: 'I will look it up.', made, text: 'Found' })
  await chat.turn('Search')
  expect(chat.text).toContain('\nI will look it up.\n\n⏺ web_search()\n  ⎿  https://example.com\n')

  await chat.command('allow', 'CronCreate')
  await chat.command('allow', 'ScheduleWakeup')
  model.on(
    'Daily',
    use('ToolSearch', { query: 'select:CronCreate,ScheduleWakeup' }),
    use('CronCreate', { cron: '0 9 1 7 *', prompt: 'Check the build' }),
    use('ScheduleWakeup', { delaySeconds: 3000, reason: 'To wait', prompt: 'Look again', noop: false }),
  )
  await chat.turn('Daily')
  await client.call('settings.set', { key: 'agent.warm.max_idle', value: 0 })
  const starts = () => chat.text.split('The MCP server broken did not start.').length - 1
  for (const text of ['One', 'Two']) await chat.turn(text)
  expect(starts()).toBe(1)
  expect(chat.state.warnings).toEqual([expect.stringContaining('wake itself with "Check the build"')])

  await client.call('settings.set', { key: 'language', value: 'ja' })
  await chat.turn('Three')
  expect(chat.text).toContain('will not wake itself with "Look again". Ask it to schedule that again.')
})

test(
  'claude: a change of model is said, and takes back the refused text',
  { tag: '@slow' },
  async ({ machine, client }) => {
    const settings = { fallbackModel: ['sonnet'], env: { CLAUDE_CODE_DISABLE_REFUSAL_RETRY: '1' } }
    machine.write(join(machine.home, '.claude/settings.json'), JSON.stringify(settings))
    const failures: [Step, RegExp][] = [
      [{ text: 'Refused part', isRefusal: true }, /> .*flagged this message.*Switched to Opus/],
      [{ error: { status: 404, type: 'not_found_error', message: 'model: fable' } }, /> Switched to Sonnet/],
    ]
    for (const [failure, notice] of failures) {
      const chat = await ChatDriver.create(client)
      await chat.command('model', 'fable')
      machine.model.on('Go', ({ body }) => (body.model.includes('fable') ? failure : say('From the other')))
      await chat.turn('Go')
      expect(chat.text).toMatch(notice)
      expect(chat.text).toContain('From the other')
      expect(chat.text).not.toContain('Refused part')
    }
  },
)

const withAccount = base.extend({
  machine: async ({ machine }, provide) => {
    const close = await addChatgptAccount(machine)
    await provide(machine)
    close()
  },
})

withAccount(
  "codex: an app's tool goes by its listed name, and a generated image is kept",
  { tag: '@slow' },
  async ({ machine, client }) => {
    const chat = await ChatDriver.create(client, 'codex')
    machine.model.on(
      'Go',
      use('mcp__codex_apps__calendar_list_events', {}),
      use('image_gen__imagegen', { prompt: 'A whale' }),
    )
    await chat.send('Go')
    expect((await chat.answer('allow_once')).tool).toBe('mcp__codex_apps__calendar_list_events')
    expect((await chat.answer('allow_once')).tool).toBe('GenerateImage')
    await chat.idle()
    expect(chat.text).toContain('⏺ mcp__codex_apps__calendar_list_events()\n  ⎿  Lunch at noon')
    expect(chat.turns.at(-1).toolFacts[1].images).toHaveLength(1)
  },
)
