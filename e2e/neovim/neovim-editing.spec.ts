import { symlinkSync, mkdirSync, cpSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { once } from 'node:events'
import fc from 'fast-check'
import { ChatDriver } from '../support/chat-driver'
import { expect } from '../support/fixtures'
import { runtime, test } from '../support/neovim'
import { gate, say } from '../support/script'
import { checkout } from '../support/tools'
import { sampleChats, vibingChats } from '../support/vibing-chats'

const unsent = '## User <!-- unsent -->'
const quickly = { intervals: [5, 10, 20] }
const chatText = (body: string) => `---\nvibing.nvim: true\n---\n\n# Vibing Chat\n\n---\n\n${body}`

test('any editing, while another view edits too, leaves buffer and file the same', async ({
  machine,
  client,
  neovim,
}) => {
  machine.write('.vibing/chat/a.md', chatText(`## Assistant\n\none 語\ntwo 🎉\n\n${unsent}\n\nthree\n`))
  const nvim = await neovim()
  await nvim.command('VibingChat .vibing/chat/a.md')
  const chat = await ChatDriver.open(client, '.vibing/chat/a.md')
  const moves = ['gg', 'G', '5k', '3j', 'w', '$']
  const edits = [
    'dd',
    'x',
    'J',
    'yyp',
    '3ddP',
    'u',
    '<C-r>',
    '.',
    '>>',
    'ggdG',
    'Vjd',
    '<C-v>jI語<Esc>',
    'ddp',
  ]
  const typing = ['oé🎉<Esc>', 'O<Esc>', 'a<CR><BS><BS>z<Esc>', 'ccq<CR>r<Esc>', 'Ra<C-v>000<C-v><CR><Esc>']
  const commands = ['%s/e/\\r/g', 'g/^$/d', 'undo', 'redo', 'move 0', '%sort', 'call append(\'$\', "\\xff")']
  const keys = [...moves, ...edits, ...typing, ...commands.map((command) => `:silent! ${command}<CR>`)]
  for (const [at, burst] of fc
    .sample(fc.array(fc.constantFrom(...keys), { size: 'small' }), {
      seed: 3,
      numRuns: 150,
    })
    .entries()) {
    await Promise.all([nvim.keys(burst.join('')), chat.call('draft', { base: '', text: `app ${at}` })])
    const inStep = async () =>
      (
        await nvim.get(
          `table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), '\\n'):gsub('\\255', '?') .. '\\n'`,
        )
      ).trimEnd() === chat.text.trimEnd()
    await expect.poll(inStep, { message: burst.join(''), intervals: [5, 20] }).toBe(true)
  }
})

test('a stream disturbs neither a selection nor a completion menu, and odd files keep their form', async ({
  machine,
  client,
  neovim,
}) => {
  const body = `## Assistant\n\nnul \0 here\n\n${unsent}\n\nlast`
  machine.write('.vibing/chat/odd.md', `\ufeff${chatText(body).replaceAll('\n', '\r\n')}`)
  const nvim = await neovim({ args: ['.vibing/chat/odd.md'] })
  await nvim.until('require("vibing").statusline():find("sonnet")')
  await nvim.keys('GA 語<Esc>:w<CR>:w copy.md<CR>')
  expect(machine.read('.vibing/chat/odd.md')).toBe(`\ufeff${chatText(`${body} 語`).replaceAll('\n', '\r\n')}`)
  expect(machine.read('copy.md')).toContain('last 語')

  const gates = [gate(), gate()]
  machine.model.on('last', say('Go.', gates[0].wait, '\nA\nB\nC', gates[1].wait, '\nD\nE\nF'))
  const chat = await ChatDriver.open(client, '.vibing/chat/odd.md')
  await nvim.keys('<CR>')
  await nvim.holds('Go.')
  await nvim.keys('Gione<CR>two<Esc>Vk')
  gates[0].open()
  await chat.until(() => chat.text.includes('C\n'))
  await nvim.keys('y')
  expect(await nvim.get('vim.fn.getreg("0")')).toBe('one\ntwo\n')
  await nvim.holds('A\nB\nC')

  // Completion gives up on the bridge after a second, which a busy machine may need.
  await nvim.lua(`local link = require('vibing.link')
    local wait = link.wait
    link.wait = function(name, params, _, ...) return wait(name, params, 30000, ...) end`)
  await nvim.keys('Go/e<C-x><C-o>')
  await nvim.shows('Set the reasoning effort')
  gates[1].open()
  await chat.idle()
  await nvim.keys('<C-n><C-p><C-y> h<C-x><C-o><C-y><CR>語 @file:gre<C-x><C-o><Esc>')
  await nvim.holds('D\nE\nF')
  expect(await nvim.text()).toMatch(/unsent -->\n\none\ntwo\n\/effort high\n語 @file:src\/greet.js\n$/)
  await nvim.keys('ggopermission_mode: pl<C-x><C-o><CR>permissions_ask:<CR>  - WebF<C-x><C-o><Esc>')
  await chat.until(
    () => chat.state.permissions.mode === 'plan' && chat.state.permissions.ask[0] === 'WebFetch',
  )

  await nvim.command('mksession')
  const restored = await neovim({ args: ['-S', 'Session.vim'] })
  await restored.holds('/effort high\n語 @file:src/greet.js')
  await restored.keys('GA again<Esc>')
  await nvim.holds('greet.js again')
  await chat.command('model', 'opus%{1+1}')
  await nvim.until('require("vibing").statusline():find("^opus[^%%]*$")')
  await restored.keys(':saveas other.md<CR>A apart<Esc>:w<CR>')
  expect(machine.read('other.md')).toContain('again apart')
  expect(chat.text).not.toContain('apart')
})

test('keys do the same while a reply grows between any two of them', async ({ machine, client, neovim }) => {
  const chat = await ChatDriver.create(client)
  const nvim = await neovim()
  await nvim.command(`VibingChat ${chat.path}`)
  let grow = () => {}
  let lines = 0
  const line = () => new Promise<string>((resolve) => (grow = () => resolve(`\nline ${++lines}.`)))
  machine.model.on('stream', say('Go.', ...Array.from({ length: 200 }, () => line)))
  await nvim.send('stream')
  await nvim.holds('Go.')

  async function outcome(keys: string[], isStreaming: boolean) {
    const draft = `vim.fn.search('unsent -->', 'nw')`
    await nvim.lua(`vim.api.nvim_buf_set_lines(0, ${draft}, -1, false, { '', 'one 1', 'two 2', 'three 3' })`)
    await nvim.keys('G0')
    for (const key of keys) {
      await nvim.api.input(key)
      // A request is answered only once the key has been acted on.
      await nvim.get('0')
      if (!isStreaming) continue
      const before = lines
      await expect
        .poll(() => (lines === before && grow(), chat.text), quickly)
        .toContain(`line ${before + 1}.`)
      await nvim.get('0')
    }
    await nvim.holds(lines > 0 ? `line ${lines}.` : 'Go.')
    return nvim.get(`{ vim.fn.getline(${draft}, '$'), vim.fn.line('.') - ${draft}, vim.fn.col('.') }`)
  }
  const habits = ['d k', 'k c w a <Esc> k .', '<C-v> k k I X Y <Esc>', '<C-v> k l c X <Esc>', '/ l i <Esc> x']
  for (const habit of [...habits, 'd ? t w <CR>', 'A a <Esc> k g; x', 'k y k P']) {
    const keys = habit.split(' ')
    expect(await outcome(keys, true), habit).toEqual(await outcome(keys, false))
  }
  expect(chat.text).toContain(Array.from({ length: lines }, (_, at) => `line ${at + 1}.`).join('\n'))

  // A busy Neovim takes CTRL-C for an interrupt.
  const busy = once(nvim.screen, 'busy')
  await nvim.api.input(`<Cmd>call rpcnotify(1, 'busy') <Bar> sleep 60<CR>`)
  await busy
  await nvim.api.input('<C-c>')
  await chat.idle()
})

test("vibing.nvim's chat files open as they are", async ({ machine, neovim }) => {
  await machine.vibeward('trust')
  const nvim = await neovim()
  for (const [name, text] of Object.entries({ ...vibingChats, ...sampleChats })) {
    machine.write(`elsewhere/${name}`, text)
    await nvim.command(`VibingChat elsewhere/${name}`)
    await nvim.until(`require('vibing').statusline() ~= 'not connected'`)
    expect(await nvim.text(), name).toContain(text.slice(0, text.lastIndexOf('## User')))
  }
  expect(await nvim.get('notices')).toEqual([])
})

test('the plugin installs both ways, and says what is wrong when it cannot work', async ({
  machine,
  neovim,
}) => {
  const clone = join(machine.root, 'clone')
  const missing = join(clone, 'bridge/neovim/runtime')
  cpSync(runtime, missing, { recursive: true })
  const setup = `vim.opt.runtimepath:append([[${missing}]]) require('vibing').setup()`
  machine.write('.vibing/chat/a.md', chatText(`${unsent}\n`))
  const lone = await neovim({ init: setup, args: ['.vibing/chat/a.md'] })
  await lone.notified('Vibeward was not found')
  machine.write(join(clone, 'package.json'), '{}')
  await lone.command('VibingChat .vibing/chat/a.md')
  await lone.until('#notices > 0')
  expect(await lone.get('notices')).toEqual([expect.stringContaining(`Run "npm run prepare" in ${clone},`)])
  await lone.keys('Gomended<Esc>:w<CR>')
  expect(machine.read('.vibing/chat/a.md')).toContain('mended')

  // Now with vibeward on PATH, but its port taken. What is typed waits in the buffer.
  machine.write(join(machine.root, 'bin/vibeward'), `#!/bin/sh\nexec node ${machine.cli} "$@"\n`)
  await lone.lua(`vim.fn.setfperm(..., 'rwx------')`, join(machine.root, 'bin/vibeward'))
  const squatter = createServer((socket) => socket.destroy()).listen(
    Number(machine.env.VIBEWARD_PORT),
    '127.0.0.1',
  )
  await once(squatter, 'listening')
  await lone.keys(':VibingChat<CR>ikeep me<Esc>')
  await lone.notified(machine.env.VIBEWARD_PORT)
  await once(squatter.close(), 'close')
  await lone.keys('<CR>')
  await lone.notified('is not trusted yet')
  expect(await lone.text()).toMatch(/^---\n[^]*unsent -->\n\nkeep me\n$/)
  await lone.keys('u')
  expect(await lone.text()).toMatch(/^---\n[^]*unsent -->\n\n\n$/)

  const link = join(missing, 'lua/vibing/link.lua')
  machine.write(link, machine.read(link).replace(/protocol = \d+/, 'protocol = 0'))
  const outdated = await neovim({ init: setup })
  await outdated.command('VibingChat')
  await outdated.notified('are different versions')

  // The manual's recipe, run late and with the arguments that lazy.nvim gives it.
  const recipe = /```lua\n(\{[^]*?)```/.exec(machine.read(join(checkout, 'docs/neovim.md')))![1]
  const lazy = await neovim({ init: '', args: ['.vibing/chat/a.md'] })
  await lazy.lua(`local spec = ${recipe} spec.config({ dir = ... }, spec.opts)`, checkout)
  await lazy.until(`require('vibing').statusline():find('sonnet')`)
  const defaults = `require('vibing.config').first_defaults`
  expect(await lazy.get(`require('vibing').get_config()`)).toMatchObject(await lazy.get(defaults))

  const native = join(machine.home, '.local/share/nvim/site/pack/vibeward/start/vibing')
  mkdirSync(dirname(native), { recursive: true })
  symlinkSync(runtime, native)
  machine.write('.vibing/chat/broken.md', '---\nvibing.nvim: true\nvibeward_format: 99\n---\n')
  const nvim = await neovim({
    init: `require('vibing').setup({ chat = { windw = {}, window = { width = print } }, mcp = { rpc_port = 1 }, language = 'ja' })`,
  })
  expect(
    await nvim.get(
      `{ require('vibing').get_config().language, require('vibing').get_config().chat.window.width }`,
    ),
  ).toEqual(['ja', 0.4])
  await nvim.command('VibingChat .vibing/chat/broken.md')
  await nvim.until('#notices >= 2')
  expect(await nvim.get('notices')).toEqual([
    expect.stringMatching(/Did you mean chat.window\?\n.*chat.window.width.*\n.*rpc_port has no meaning/),
    expect.stringContaining('newer Vibeward'),
  ])
  expect(await nvim.get('vim.bo.buftype')).toBe('')
  await nvim.command('checkhealth vibing')
  for (const line of ['OK Bridge: 0.', 'OK Claude', 'is not trusted yet', 'chat.windw'])
    await nvim.holds(line)

  // Every command has its help, and the tags are those of the text.
  const names: string[] = await nvim.get('vim.tbl_keys(vim.api.nvim_get_commands({}))')
  for (const name of names.filter((each) => each.startsWith('Vibing'))) {
    await nvim.command(`help :${name}`)
    expect(await nvim.get('vim.fn.getline(".")')).toContain(`*:${name}*`)
  }
  await nvim.command(`helptags ${missing}/doc`)
  expect(machine.read(join(missing, 'doc/tags'))).toBe(machine.read(join(runtime, 'doc/tags')))
})

test('messages typed while the first one starts its CLI each go out once', async ({
  machine,
  client,
  neovim,
}) => {
  const chat = await ChatDriver.create(client)
  const nvim = await neovim({ args: [chat.path] })
  await nvim.until(`require('vibing.link').is_connected()`)
  await nvim.keys('GAalpha<Esc><CR>GA beta<Esc><CR>GA gamma<Esc><CR>')
  await chat.until(() => /gamma\n\n## Assistant/.test(chat.text))
  await chat.idle()
  expect(machine.read(chat.path).match(/alpha|beta|gamma/g)).toEqual(['alpha', 'beta', 'gamma'])
})
