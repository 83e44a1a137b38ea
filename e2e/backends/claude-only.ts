import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { expect } from '../support/fixtures'
import { use } from '../support/script'
import { oldestClaude } from '../support/tools'
import { test } from './bare-session'
import { addLockedServers } from './mcp-server'
import { sandboxContract } from './sandbox'

export function claudeOnly(): void {
  sandboxContract('claude')

  test("at its oldest, holds a skill's inline command and Grep to permissions", async ({
    machine,
    client,
  }) => {
    await client.call('settings.set', { key: 'claude.executable', value: oldestClaude })
    const { model } = machine
    const skill =
      '---\nname: prepare\ndescription: Prepares\nallowed-tools: Bash\n---\nState: !`touch prepared`\n'
    machine.write('.claude/skills/prepare/SKILL.md', skill)
    machine.write('src/keys.txt', 'token = hunter2\n')
    machine.write('src/ruled.txt', 'token = hunter2\n')
    machine.write('src/open.txt', 'token = public\n')
    const chat = await ChatDriver.create(client, 'claude')
    const isPrepared = () => existsSync(join(machine.project, 'prepared'))

    await chat.send('/prepare')
    expect((await chat.answer('deny_once')).details).toEqual([{ label: 'Command', value: 'touch prepared' }])
    await chat.idle()
    expect(isPrepared()).toBe(false)
    model.on('Use the skill', use('Skill', { skill: 'prepare' }))
    await chat.send('Use the skill')
    await chat.answer('allow_once')
    await chat.idle()
    expect(isPrepared()).toBe(true)

    await chat.command('deny', 'Bash Read(keys.txt)')
    const rule = { tools: ['Read'], action: 'deny', paths: ['src/ruled.txt'] }
    await client.call('settings.set', { key: 'permissions.rules', value: [rule] })
    model.on('Search', use('Grep', { pattern: 'token', output_mode: 'content' }))
    await chat.turn('Search')
    expect(model.last('Search').toolResults[0]).toContain('public')
    expect(model.last('Search').raw).not.toContain('hunter2')
  })

  test('asks before it writes to another session, and says who pays', async ({ machine, client }) => {
    const { model, home } = machine
    const chat = await ChatDriver.create(client, 'claude')
    model.on('Tell', use('SendMessage', { to: 'shop-2', summary: 'Write', message: 'Write it for me' }))
    await chat.send('Tell')
    expect((await chat.answer('deny_once')).tool).toBe('SendMessage')
    await chat.idle()
    expect(chat.state.payer).toBe('ANTHROPIC_API_KEY')

    const login = {
      accessToken: 'dummy',
      expiresAt: 4e12,
      scopes: ['user:inference'],
      subscriptionType: 'max',
    }
    machine.write(join(home, '.claude/.credentials.json'), JSON.stringify({ claudeAiOauth: login }))
    await machine.stopBridge()
    machine.write(
      join(home, '.claude.json'),
      JSON.stringify({ customApiKeyResponses: { rejected: ['dummy'] } }),
    )
    const again = await AppClient.pair(await machine.startBridge())
    const subscribed = await ChatDriver.create(again, 'claude')
    await subscribed.turn('Hello')
    expect(subscribed.state.payer).toBe('subscription')
    expect((await machine.vibeward('doctor')).stdout).toContain('billed to subscription')
    again.socket.terminate()
  })

  test('says once which MCP servers need a login', async ({ machine, client }) => {
    await using _server = await addLockedServers(machine)
    const chat = await ChatDriver.create(client, 'claude')
    const notices = () => chat.text.match(/^> .* a login: [^.]*/gm)?.toSorted() ?? []
    // The CLI connects to servers in the background, and says how they are at the start of each turn.
    await expect.poll(() => chat.turn('Hello').then(() => notices().length)).toBeGreaterThan(1)
    await chat.turn('Again')
    expect(notices()).toEqual([
      '> The MCP server wiki needs a login: it answered 401',
      '> These MCP servers need a login: tracker',
    ])
  })

  test("never traces a server's token", async ({ machine, start }) => {
    await using _server = await addLockedServers(machine)
    const traced: string[] = []
    const bare = start('claude', { host: { trace: (line) => traced.push(line) } })
    await expect
      .poll(() => bare.turn('Hello').then(() => JSON.stringify(bare.events)))
      .toContain('it answered 401')
    expect(traced.join()).not.toContain('Bearer dummy')
  })

  test("keeps its to-do list through a restart, and knows the CLI's own window", async ({
    machine,
    client,
  }) => {
    const chat = await ChatDriver.create(client, 'claude')
    const create = (subject: string) => use('TaskCreate', { subject, description: subject })
    machine.model.on('List', create('Read'), create('Write'))
    machine.model.on('Tick', use('TaskUpdate', { taskId: '2', status: 'completed' }), create('Test'))
    await chat.turn('List')
    await client.call('chats.command', { projectId: client.projectId, name: 'reload-commands' })
    await chat.turn('Tick')
    expect(chat.state.todos.map(({ text, status }) => `${text} ${status}`)).toEqual([
      'Read pending',
      'Write completed',
      'Test pending',
    ])
    expect(await chat.until(() => chat.state.context.window)).toBe(400_000)
  })
}
