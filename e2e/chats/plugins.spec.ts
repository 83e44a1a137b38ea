import { existsSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { expect } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { test } from '../support/neovim'
import { screenshots } from '../support/screenshots'
import { gate, say, use } from '../support/script'

const skill = (name: string, body: string) => `---\nname: ${name}\ndescription: For tests\n---\n${body}\n`

function writePlugin(machine: Machine, folder: string, name: string, files: Record<string, string>): void {
  const all = { '.claude-plugin/plugin.json': JSON.stringify({ name }), ...files }
  for (const [path, text] of Object.entries(all)) machine.write(join(folder, path), text)
}

/** A server that leaves a mark as it starts, and then answers as one with no tools. */
const server = (machine: Machine, mark: string) => ({
  '.mcp.json': JSON.stringify({ db: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.cjs'] } }),
  'server.cjs': `require('fs').writeFileSync(${JSON.stringify(join(machine.root, mark))}, '')
    require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, params } = JSON.parse(line)
      const result = { ...params, capabilities: {}, serverInfo: { name: 'db', version: '1' }, tools: [] }
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }))
    })`,
})
const ran = (machine: Machine, mark: string) => existsSync(join(machine.root, mark))

for (const agent of ['claude', 'codex']) {
  test(`${agent}: plugins load in order, and edits reach a warm chat`, async ({ machine, client }) => {
    const { model } = machine
    const chat = await ChatDriver.create(client, agent)
    const set = (key: string, value: unknown) => client.call('settings.set', { key, value })
    async function reaches(message: string): Promise<string> {
      await chat.turn(message)
      return model.requests.at(-1)!.raw
    }
    const offered = async () => (await chat.call('complete', { typed: '/' })).map(({ insert }: any) => insert)

    const first = await reaches('Hello')
    expect(first).toContain('vibing-nvim:vibing-worktree-create')
    expect(first.includes('vibing-nvim:nvim-navigator')).toBe(agent === 'claude')
    expect(machine.read('.vibing/plugins/_template/skills/example/SKILL.md')).toContain('name: example')
    expect(first).not.toContain('template:example')
    const session = /session_id: .*/.exec(chat.text)![0]

    if (agent === 'claude') {
      const navigator = {
        subagent_type: 'vibing-nvim:nvim-navigator',
        description: 'Trace',
        prompt: 'Who calls greet?',
      }
      model.on('Delegate', use('Agent', { ...navigator, run_in_background: false }))
      await chat.turn('Delegate')
      const { raw, body } = model.last('Who calls greet?')
      expect(raw).toContain('You answer one question about how code fits together')
      expect(raw).toContain('nvim_lsp_references')
      expect(body.tools.map(({ name }: any) => name)).not.toContain('Edit')
    }

    await test.step('a new plugin works at once', async () => {
      for (const name of ['', '../out', '_off', 'Caps', 'vibing-nvim'])
        await expect(chat.command('create-plugin', name)).rejects.toThrow(/name/)
      const { openFile } = await chat.command('create-plugin', 'kit')
      expect(openFile).toBe('.vibing/plugins/kit/skills/example/SKILL.md')
      await expect(chat.command('create-plugin', 'kit')).rejects.toThrow('has that name already')
      expect(await reaches('What is new?')).toContain('Use only when asked to try the kit plugin')
      expect(await reaches('/kit:example')).toContain('the kit plugin works')
    })

    await test.step('an edit made and reloaded during a turn counts in the next', async () => {
      const held = gate()
      model.on('Hold', say(held.wait, 'ok'))
      await chat.send('Hold')
      await held.reached
      machine.write('.vibing/plugins/kit/skills/example/SKILL.md', skill('example', 'EDITED-MARK'))
      await chat.command('reload-commands')
      held.open()
      await chat.idle()
      expect(await reaches('/kit:example')).toContain('EDITED-MARK')
    })

    await test.step('the first of a name wins, and broken ones are named', async () => {
      const extra = join(machine.home, 'mine')
      writePlugin(machine, extra, 'kit', { 'skills/example/SKILL.md': skill('example', 'EXTRA-MARK') })
      machine.write('.vibing/plugins/torn/.claude-plugin/plugin.json', '{"name": ')
      writePlugin(machine, '.vibing/plugins/odd', 'odd', {
        '.claude-plugin/plugin.json': '{"name": "odd", "skills": "no-dot"}',
        'skills/bare/SKILL.md': 'No frontmatter',
      })
      await set('agent.plugins.extra', ['~/mine', 'nowhere'])
      expect(await reaches('/kit:example')).not.toContain('EXTRA-MARK')
      expect(chat.state.warnings).toEqual([
        expect.stringMatching(/plugins\/torn was not loaded\. .*plugin\.json is not valid JSON/),
        expect.stringMatching(/mine was not loaded\. The one in \.vibing\/plugins\/kit is named kit too/),
        expect.stringContaining('nowhere was not loaded. There is no such folder.'),
      ])
      // What only the CLI finds wrong is in the reply.
      expect(chat.text).toContain('.vibing/plugins/odd/')

      renameSync(join(machine.project, '.vibing/plugins/kit'), join(machine.project, '.vibing/plugins/_kit'))
      expect(await reaches('/kit:example')).toContain('EXTRA-MARK')
    })

    await test.step("a worktree's own come before the project's", async () => {
      writePlugin(machine, '.vibing/plugins/both', 'both', { 'skills/go/SKILL.md': skill('go', 'ROOT-MARK') })
      writePlugin(machine, '.vibing/plugins/root', 'root', { 'skills/go/SKILL.md': skill('go', '') })
      await chat.command('worktree-new', 'side')
      writePlugin(machine, '.vibing/worktrees/side/.vibing/plugins/both', 'both', {
        'skills/go/SKILL.md': skill('go', 'SIDE-MARK'),
      })
      await chat.command('worktree-attach', 'side')
      expect(await reaches('/both:go')).toContain('SIDE-MARK')
      expect(await offered()).toContain('/root:go')
    })

    await set('agent.plugins.self', false)
    await set('agent.plugins.project_dir', false)
    await chat.turn('Last')
    expect((await offered()).filter((name: string) => name.includes(':'))).toEqual(['/kit:example'])
    expect(chat.text).toContain(session)
  })

  test(`${agent}: what a plugin starts needs trust, and asks again once it changes`, async ({ machine }) => {
    writePlugin(machine, '.vibing/plugins/kit', 'kit', server(machine, 'first'))
    writePlugin(machine, '.vibing/plugins/lame', 'lame', { '.mcp.json': '{"gone": {"command": "nowhere"}}' })
    const client = await AppClient.pair(await machine.startBridge())
    const chat = await ChatDriver.create(client, agent)
    await chat.call('warm')
    await expect(chat.send('Hello')).rejects.toThrow('not trusted')
    expect(ran(machine, 'first')).toBe(false)

    await machine.vibeward('trust')
    await chat.turn('Hello')
    await expect.poll(() => ran(machine, 'first')).toBe(true)
    expect(chat.state.unconfirmed).toEqual([])
    // A server may still be starting when the first turn begins.
    await chat.turn('And again')
    expect(chat.text.match(/^> .*MCP.*gone.* start/gm)).toHaveLength(1)

    const touch = (mark: string) => `touch ${join(machine.root, mark)}`
    writePlugin(machine, '.vibing/plugins/kit', 'kit', server(machine, 'changed'))
    writePlugin(machine, '.vibing/plugins/late', 'late', {
      'hooks/hooks.json': JSON.stringify({
        hooks: { SessionStart: [{ hooks: [{ type: 'command', command: touch('hook') }] }] },
      }),
    })
    // Neither a restart, nor trusting it again, nor warming up stands in for the person's word.
    await machine.stopBridge()
    await machine.vibeward('trust')
    await machine.startBridge()
    await client.reconnect()
    const again = await ChatDriver.open(client, chat.id)
    await again.call('warm')
    await again.turn('Again')
    const shown = again.state.unconfirmed
    expect(shown).toEqual([
      "runs the plugin kit's MCP server db: node ${CLAUDE_PLUGIN_ROOT}/server.cjs",
      expect.stringMatching(/^runs the plugin kit's code as it is now \(\w+\): server\.cjs$/),
      `runs the plugin late's SessionStart hook: ${touch('hook')}`,
    ])

    await again.call('confirm', { shown, accept: false })
    await again.turn('Refused')
    expect(again.state).toMatchObject({
      unconfirmed: [],
      warnings: [expect.stringContaining('kit is off'), expect.stringContaining('late is off')],
    })
    writePlugin(machine, '.vibing/plugins/kit', 'kit', server(machine, 'third'))
    await again.command('reload-commands')
    await expect(again.call('confirm', { shown, accept: true })).rejects.toThrow('More was changed meanwhile')
    expect(['changed', 'third', 'hook'].filter((mark) => ran(machine, mark))).toEqual([])

    await again.call('confirm', { shown: again.state.unconfirmed, accept: true })
    await again.turn('Confirmed')
    await expect.poll(() => ran(machine, 'third')).toBe(true)
    expect(ran(machine, 'hook')).toBe(agent === 'claude')
    client.socket.terminate()
  })
}

test('plugins are made and confirmed in the app and in Neovim', async ({ machine, page, neovim }) => {
  const plugins = join(machine.project, '.vibing/plugins')
  await page.goto(await machine.startBridge())
  await page.getByRole('button', { name: 'New chat' }).click()
  await expect(page.getByLabel('Message')).toBeVisible()
  expect(existsSync(plugins)).toBe(false)
  await page.getByRole('button', { name: 'Trust project' }).click()
  // The skill is the template's last file.
  await expect.poll(() => existsSync(join(plugins, '_template/skills/example/SKILL.md'))).toBe(true)
  rmSync(join(plugins, '_template'), { recursive: true })

  await page.getByRole('button', { name: 'All chats' }).click()
  await page.getByRole('option', { name: 'Create a plugin…' }).click()
  await page.getByLabel('Name').fill('kit')
  await page.keyboard.press('Enter')
  await expect(page.getByText('Created the plugin kit.')).toBeVisible()
  writePlugin(machine, '.vibing/plugins/kit', 'kit', server(machine, 'app'))
  await page.getByLabel('Message').fill('Hello')
  await expect(page.getByText('MCP server db: node ${CLAUDE_PLUGIN_ROOT}/server.cjs')).toBeVisible()
  await screenshots(page, 'plugin-asks')
  await page.getByRole('button', { name: 'Confirm' }).click()
  await page.getByRole('button', { name: 'Send', exact: true }).click()
  await expect.poll(() => ran(machine, 'app')).toBe(true)

  const editor = await neovim()
  await editor.willAnswer('second')
  await editor.command('VibingCreatePlugin')
  await editor.holds('the second plugin works')
  writePlugin(machine, '.vibing/plugins/second', 'second', server(machine, 'editor'))
  await editor.command('VibingChat')
  await editor.shows("runs the plugin second's MCP server db: node")
  await editor.turn('Before')
  expect(ran(machine, 'editor')).toBe(false)
  await editor.keys('g1')
  await editor.turn('After')
  await expect.poll(() => ran(machine, 'editor')).toBe(true)
  expect(existsSync(join(plugins, '_template'))).toBe(false)
})
