import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { expect } from '../support/fixtures'
import { test } from '../support/neovim'
import { gate, say, together, use } from '../support/script'

const unsent = '## User <!-- unsent -->'

test('the first :VibingChat starts the bridge, asks for trust, streams, and outlives Neovim', async ({
  machine,
  neovim,
}) => {
  const [held, last] = [gate(), gate()]
  machine.model.on('first words', say('Hello ', held.wait, 'there.\n\nSecond 段落 🎉.'))
  machine.model.on('and more', say('Started. ', last.wait, 'Finished alone.'))
  const nvim = await neovim({ env: { SHOP_MARK: 'from-neovim' } })
  expect((await machine.vibeward('status')).code).toBe(1)

  await nvim.willAnswer('Trust project')
  await nvim.lua(`done = {}
    vim.api.nvim_create_autocmd('User', { pattern = 'VibingResponseDone', callback = function(event)
      table.insert(done, { event.data.bufnr, vim.fn.search('^### Tokens', 'nw') > 0 })
    end })`)
  await nvim.keys(':VibingChat<CR>ifirst words é<Esc><CR>')
  await nvim.shows('Hello')
  expect(await nvim.get('prompts')).toEqual([expect.stringContaining(`Trust ${machine.project}?`)])
  expect(machine.model.last('first words').prompt).toBe('first words é')
  expect(await nvim.get(`require('vibing').statusline()`)).toContain('responding')

  // Typing goes on while the reply grows above it.
  await nvim.keys('iand ')
  held.open()
  await nvim.until('#done == 1')
  await nvim.keys('more<Esc>')
  await nvim.holds(`${unsent}\n\nand more\n`)
  const buffer = await nvim.get('vim.api.nvim_get_current_buf()')
  expect(await nvim.get('done')).toEqual([[buffer, true]])
  expect(await nvim.get('{ vim.bo.filetype, vim.b.vibing_is_chat_buffer, vim.bo.swapfile }')).toEqual([
    'markdown',
    true,
    false,
  ])

  await nvim.keys('5u')
  expect(await nvim.text()).toMatch(/first words é[^]*Hello there.\n\nSecond 段落 🎉.[^]*unsent -->\n\n\n$/)
  await nvim.command('silent undo')
  await nvim.keys('<C-r>:w<CR>:checktime<CR>')
  const path = await nvim.path()
  expect(path).toMatch(/shop\/\.vibing\/chat\/chat-\d{8}-/)
  expect(machine.read(path)).toBe(await nvim.text())
  expect(machine.read(path)).toMatch(/Second 段落[^]*\nand more\n$/)
  expect(await nvim.get('vim.bo.modified')).toBe(false)

  await nvim.keys('<CR>')
  await nvim.shows('Started.')
  await nvim.quit()
  last.open()
  await expect.poll(() => machine.read(path)).toContain('Started. Finished alone.')
})

for (const headless of [true, false]) {
  test(`a script drives a stock Neovim ${headless ? 'with no' : 'with a'} screen, and nothing waits for a key`, async ({
    machine,
    neovim,
  }) => {
    await machine.vibeward('trust')
    const options = `{ chatt = {}, mcp = { rpc_port = 9876 }, ui = { wrap = 3 } }`
    const nvim = await neovim({ options, headless, stock: true })
    const told = async (text: string) => {
      await nvim.until(`vim.fn.execute('messages'):find([[${text}]], 1, true)`)
      expect(await nvim.api.mode).toEqual({ mode: 'n', blocking: false })
    }
    await told('There is no option chatt')
    if (!headless)
      await nvim.shows('mcp.rpc_port has no meaning here: Neovim is reached through a private socket.')
    expect((await machine.vibeward('status')).code).toBe(1)

    machine.write('.vibing/chat/kept.md', `---\nvibing.nvim: true\n---\n\n${unsent}\n\n\n`)
    await nvim.command('VibingChat .vibing/chat/kept.md')
    await nvim.lua(`vim.g.vibing_debug_stream = true
      vim.api.nvim_create_autocmd('User', { pattern = 'VibingResponseDone', command = 'let g:done = 1' })
      vim.api.nvim_buf_set_lines(0, -2, -1, false, { 'by script' })
      vim.bo.readonly = true
      vim.api.nvim_feedkeys('\\r', 'x', false)`)
    await nvim.until('vim.g.done')
    await told('"type":"result"')
    expect(await nvim.text()).toMatch(/by script\n\n## Assistant.*\nok\n/)
    await nvim.command(`VibingCancelResume | VibingClearContext | VibingChat ${'x'.repeat(200)}`)
    await told('is neither a file')
    const messages: string = await nvim.get(`vim.fn.execute('messages')`)
    expect(messages.match(/no option chatt|W10/g)).toEqual(['no option chatt'])
  })
}

test('a Neovim joins a bridge that starts later, with no command', async ({ machine, neovim }) => {
  const nvim = await neovim({ args: ['src/greet.js'], env: { SHOP_MARK: 'only passing' } })
  await machine.vibeward('trust')
  const client = await AppClient.pair(await machine.startBridge())
  await nvim.until(`require('vibing.link').is_connected()`)
  const chat = await ChatDriver.create(client)
  await chat.command('allow', 'Bash')
  machine.model.on(
    'look',
    use('mcp__vibing-nvim__nvim_get_info', {}),
    use('Bash', { command: 'echo "[$SHOP_MARK]"' }),
  )
  await chat.turn('look')
  expect(machine.model.last('look').toolResults).toEqual([
    expect.stringContaining('src/greet.js'),
    expect.stringContaining('[]'),
  ])
  client.socket.terminate()
})

test('the app and two Neovims share a chat, through a crash and a stop', async ({
  machine,
  client,
  neovim,
}) => {
  const app = await ChatDriver.create(client)
  await app.turn('from the app')
  const one = await neovim()
  await one.command(`VibingChat ${app.path}`)
  const two = await neovim({ args: [app.path] })
  await two.until('require("vibing").statusline():find("sonnet")')
  expect(await one.text()).toBe(app.text)

  const held = gate()
  const words = Array.from({ length: 150 }, (_, at) => `word${at}${at % 7 ? ' ' : '\n'}`)
  machine.model.on('stream', say('Go. ', held.wait, ...words))
  await one.send('stream')
  await Promise.all([one.holds('Go. '), two.holds('Go. '), app.until(() => app.text.includes('Go. '))])
  await one.keys('Gi')
  await two.keys('gg/^# Vibing Chat<CR>o')
  held.open()
  const typed = 'the quick brown 狐 jumps'
  for (const key of typed) await Promise.all([one.keys(key), two.keys(key.toUpperCase())])
  await Promise.all([one.holds('word149'), two.holds('word149'), one.holds(typed.toUpperCase())])
  await Promise.all([one.keys('<Esc>'), two.keys('<Esc>'), app.idle()])
  await app.until(
    () => app.text.endsWith(`\n${typed}\n`) && app.text.includes(`Chat\n${typed.toUpperCase()}\n`),
  )
  await Promise.all([one.holds(app.text), two.holds(app.text)])
  expect(app.text).toContain(words.join('').trim())
  // One followed the reply; the other stayed where it was reading.
  await one.shows('word149')
  expect(await two.get('{ vim.fn.line("w0"), vim.fn.getline(".") }')).toEqual([1, typed.toUpperCase()])
  await two.quit()

  // Killed before the last keys were saved; the plugin starts the next bridge.
  await one.keys('A over<Esc>')
  await machine.stopBridge('SIGKILL')
  await one.shows('The bridge is not running')
  await one.keys('A the dog<Esc>')
  const path = await one.path()
  await expect.poll(() => machine.read(path)).toMatch(new RegExp(`unsent -->\n\n${typed} over the dog\n$`))
  await one.holds(machine.read(path))

  // A bridge that was stopped on purpose comes back only when it is needed.
  await machine.vibeward('stop')
  await one.shows('The bridge is not running')
  expect(existsSync(join(machine.data, 'run/neovim.sock'))).toBe(false)
  await one.turn(' again')
  expect(machine.model.last('the dog').prompt).toBe(`${typed} over the dog again`)
  expect(machine.model.last('the dog').raw).toContain('from the app')
})

test('only words that are typed under a question answer it', async ({ machine, neovim }) => {
  await machine.vibeward('trust')
  const options = ['Red', 'Blue'].map((label) => ({ label, description: `About ${label}` }))
  const questions = [{ question: 'Which colour?', header: 'Choice', multiSelect: false, options }]
  const asking = gate()
  machine.model.on(
    'paint',
    together(say('One thing.', asking.wait), use('AskUserQuestion', { questions })),
    'Over.',
  )
  const nvim = await neovim()
  await nvim.command('VibingChat')
  await nvim.send('paint')
  await nvim.holds('One thing.')
  await nvim.keys('Gimend the docs<Esc>')
  await expect.poll(async () => machine.read(await nvim.path())).toContain('mend the docs')
  asking.open()
  await nvim.shows('on your text queues it as a message')
  await nvim.keys('?mend the docs<CR>IAlso <Esc><CR>')
  await nvim.shows('Queued: Also mend the docs')
  await nvim.shows('or type an answer')
  await nvim.command(
    `lua require('vibing.link').call('ask', { buffer = vim.fn.bufnr(), text = 'Why did it stop?' })`,
  )
  await nvim.shows('Queued: Why did it stop?')
  await nvim.keys('GoGreen<Esc><CR>')
  await nvim.holds('Over.')
  expect(machine.model.last('paint').toolResults[0]).toContain('Green')
})

test('approvals and questions are answered in the buffer', async ({ machine, client, neovim }) => {
  const touch = (name: string) => use('Bash', { command: `touch ${name}` })
  const exists = (name: string) => existsSync(join(machine.project, name))
  const choice = (question: string, ...labels: string[]) => ({
    question,
    header: 'Choice',
    multiSelect: false,
    options: labels.map((label) => ({ label, description: `About ${label}` })),
  })
  const questions = [choice('Which colour?', 'Red', 'Blue'), choice('Which size?', 'Small', 'Large')]
  machine.model.on(
    'work',
    ...['a', 'b', 'c', 'd', 'd'].map(touch),
    use('AskUserQuestion', { questions }),
    'Over.',
  )
  const nvim = await neovim()
  await nvim.command('VibingChat')
  await nvim.send('work')

  await nvim.shows('Command: touch a')
  await nvim.keys('<CR>')
  await nvim.notified('Delete all but the option you choose')
  await nvim.keys('?^2. deny_once<CR>3dd<CR>')
  await nvim.shows('Command: touch b')
  await nvim.shows('g1, g2… or <CR> on an option')
  await nvim.keys('Giuse another name<Esc>g2')
  await nvim.shows('Command: touch c')
  await nvim.keys('?^1. allow_once<CR><CR>')
  await nvim.shows('Command: touch d')
  await nvim.willAnswer('touch d *')
  await nvim.keys('g5')
  await nvim.shows('Which size?')
  await nvim.keys('g2')
  await nvim.until('vim.fn.search("Red", "nw") == 0')
  await nvim.keys('/^1. Small<CR><CR>')
  await nvim.holds('Over.')
  // The window is full again after the questions are gone.
  await nvim.shows('Bash(touch d)')

  expect(['a', 'b', 'c', 'd'].map(exists)).toEqual([true, false, true, true])
  const { toolResults } = machine.model.last('work')
  expect(toolResults[1]).toContain('use another name')
  expect(toolResults[5]).toMatch(/Blue[^]*Small/)
  expect(await nvim.get('vim.fn.maparg("g1", "n")')).toBe('')

  // A permission counts once it is typed out, and not at each key on the way.
  machine.model.on('risky', touch('e'))
  const chat = await ChatDriver.open(client, (await nvim.path()).slice(machine.project.length + 1))
  await chat.idle()
  await nvim.send('risky')
  await chat.asked()
  await nvim.keys('gg/^permissions_allow<CR>o  - Bash')
  await chat.command('effort', 'low')
  await nvim.keys('(git:*)<Esc>')
  await chat.until(() => chat.state.permissions.allow.includes('Bash(git:*)'))
  expect([chat.state.status, chat.state.unconfirmed, exists('e')]).toEqual(['waiting_approval', [], false])
  // Alone, since as an interrupt it drops the keys that follow.
  await nvim.api.input('<C-c>')
  await chat.idle()

  // What arrives from the disk waits for a key, also after the buffer is read again.
  await nvim.command('write')
  machine.write(chat.path, machine.read(chat.path).replace('Bash(git:*)', 'WebFetch'))
  await nvim.command('edit!')
  await nvim.keys('G')
  await nvim.shows('Not confirmed: this chat allows WebFetch')
  expect(chat.state.permissions.allow).not.toContain('WebFetch')
  await nvim.keys('g1')
  await chat.until(() => chat.state.permissions.allow.includes('WebFetch'))
})
