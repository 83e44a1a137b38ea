import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { expect } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { test, type Neovim } from '../support/neovim'
import { bytesAddedTo } from '../support/neovim-overhead'
import { use, type ModelRequest } from '../support/script'
import { checkout } from '../support/tools'

const tool = (name: string, input: Record<string, unknown> = {}) =>
  use(`mcp__vibing-nvim__nvim_${name}`, input)

/** Has the model make these calls in one turn, and gives their results by tool. */
async function call(machine: Machine, turn: (text: string) => Promise<void>, calls: Record<string, object>) {
  const trigger = `calls ${machine.model.requests.length}.`
  const names = Object.keys(calls)
  machine.model.on(
    trigger,
    ...names.map((name) => tool(name.replace(/#.*/, ''), { ...calls[name] })),
    'Done.',
  )
  await turn(trigger)
  const { toolResults } = machine.model.last(trigger)
  const parsed = (text: string) => (/^[[{]/.test(text) ? JSON.parse(text.split('\n')[0]) : text)
  return Object.fromEntries(names.map((name, at) => [name, parsed(toolResults[at])]))
}

/** Opens a chat to the right of an edited file, and goes back to that file. */
async function chatBesideCode(machine: Machine, client: AppClient, nvim: Neovim) {
  machine.write('tsconfig.json', '{ "compilerOptions": { "types": [], "lib": ["es5"] } }')
  machine.write(
    'src/price.ts',
    'export interface Price { cents: number }\nexport function price(): Price {\n  return { cents: 1 }\n}\n',
  )
  machine.write(
    'src/cart.ts',
    "import { price } from './price'\nexport function cart() {\n  const total = '🎉é' && price()\n  return total.euros\n}\n",
  )
  await nvim.keys('o// unsaved 注<Esc>0wve<Esc>:VibingChat right<CR>')
  const chat = await ChatDriver.open(client, (await nvim.path()).slice(machine.project.length + 1))
  await nvim.turn('hello')
  await nvim.keys('<C-w>h')
  return { chat, run: (calls: Record<string, object>) => call(machine, (text) => chat.turn(text), calls) }
}

test("tools read the chat's own Neovim, and say when there is none", async ({ machine, client, neovim }) => {
  const other = await neovim()
  await other.command('VibingChat back')
  const nvim = await neovim({ args: ['src/greet.js'] })
  const { chat, run } = await chatBesideCode(machine, client, nvim)
  expect(machine.model.last('hello').raw).toContain('src/greet.js')
  await other.keys(':VibingChat back<CR>')

  const read = await run({
    get_buffer: {},
    'get_buffer#tail': { bufnr: 1, tail_lines: 1 },
    'get_buffer#chat': { file_path: chat.path, last_section: true },
    'get_buffer#other': { file_path: 'src/cart.ts' },
    get_info: {},
    list_buffers: {},
    get_cursor: {},
    get_visual_selection: {},
    list_windows: {},
    list_tabpages: {},
    get_window_view: {},
    list_instances: { rpc_port: 9876 },
    dap_get_state: {},
  })
  expect(read.get_buffer).toContain('name\n// unsaved 注')
  expect(read['get_buffer#tail']).toContain('// unsaved 注\n\n[The last 1 of 2 lines]')
  expect(read['get_buffer#chat']).toMatch(/^## Assistant\n[^]*\[Chat status: responding\]/)
  expect(read['get_buffer#other']).toContain('is not a chat')
  expect(read.get_info).toMatchObject({ bufnr: 1, filetype: 'javascript', modified: true, chat_bufnr: 2 })
  expect(read.list_buffers).toHaveLength(2)
  expect(read.get_cursor).toEqual({ line: 2, col: 9 })
  expect(read.get_visual_selection).toMatchObject({ start: { line: 2, col: 3 }, lines: ['unsaved'] })
  expect(read.list_tabpages).toMatchObject([{ tabnr: 1, windows: [read.list_windows[0], { bufnr: 2 }] }])
  expect(read.get_window_view).toMatchObject({ topline: 1, botline: 2 })
  expect(Object.fromEntries(read.list_instances.map(({ pid, current }: any) => [pid, current]))).toEqual({
    [other.process.pid!]: false,
    [nvim.process.pid!]: true,
  })
  expect(read.dap_get_state).toContain('nvim-dap is not installed')

  await Promise.all([nvim.quit(), other.quit()])
  const alone = await run({ get_cursor: {}, get_buffer: { tail_lines: 3 } })
  expect(alone.get_cursor).toContain('No Neovim is attached')
  expect(alone.get_buffer).toContain('[Chat status: responding]')
})

test('tools ask a real language server', async ({ machine, client, neovim }) => {
  const nvim = await neovim({ args: ['src/greet.js'] })
  await nvim.lua(
    `local server, root = ...
    vim.api.nvim_create_autocmd('FileType', { pattern = 'typescript', callback = function(event)
      local options = { disableAutomaticTypingAcquisition = true, tsserver = { useSyntaxServer = 'never' } }
      vim.lsp.start({ name = 'ts', cmd = { server, '--stdio' }, root_dir = root, init_options = options }, { bufnr = event.buf })
    end })`,
    join(checkout, 'node_modules/.bin/typescript-language-server'),
    machine.project,
  )
  const { run } = await chatBesideCode(machine, client, nvim)
  const { bufnr } = (await run({ load_buffer: { filepath: 'src/cart.ts' } })).load_buffer
  const atPrice = { bufnr, line: 3, col: Buffer.byteLength("  const total = '🎉é' && pric") }
  const lsp = await run({
    lsp_definition: atPrice,
    lsp_type_definition: { bufnr, line: 4, col: 10 },
    lsp_references: atPrice,
    lsp_hover: atPrice,
    lsp_call_hierarchy_incoming: atPrice,
    lsp_call_hierarchy_outgoing: { bufnr, line: 2, col: 17 },
    lsp_document_symbols: { bufnr },
    'lsp_hover#none': { bufnr: 1, line: 1, col: 0 },
  })
  const at = (file: string, line: number) => ({
    uri: expect.stringContaining(file),
    range: { start: { line } },
  })
  expect(lsp.lsp_definition).toMatchObject({ locations: [at('price.ts', 1)] })
  expect(lsp.lsp_type_definition).toMatchObject({ locations: [at('price.ts', 0)] })
  expect(lsp.lsp_references.references).toHaveLength(3)
  expect(lsp.lsp_hover.contents).toContain('price(): Price')
  expect(lsp.lsp_call_hierarchy_incoming).toMatchObject({ calls: [{ from: { name: 'cart' } }] })
  expect(lsp.lsp_call_hierarchy_outgoing).toMatchObject({ calls: [{ to: { name: 'price' } }] })
  expect(lsp.lsp_document_symbols.symbols[0].name).toBe('cart')
  expect(lsp['lsp_hover#none']).toContain('No language server')

  await nvim.until(`#vim.diagnostic.get(${bufnr}) > 0`)
  const { diagnostics } = await run({ diagnostics: { bufnr } })
  expect(diagnostics.diagnostics).toContainEqual(
    expect.objectContaining({ lnum: 3, severity: 1, code: 2339 }),
  )
})

test('tools drive windows, buffers and marks, for either agent', async ({ machine, client, neovim }) => {
  const nvim = await neovim({ args: ['src/greet.js'] })
  const { run } = await chatBesideCode(machine, client, nvim)
  const found = await run({ list_windows: {}, load_buffer: { filepath: 'src/cart.ts' } })
  const { bufnr } = found.load_buffer
  const [code, chatWindow] = found.list_windows.map(({ winnr }: any) => winnr)
  const driven = await run({
    set_buffer: { lines: 'one\ntwo\n' },
    win_open_file: { winnr: code, filepath: 'src/price.ts' },
    win_set_buf: { winnr: code, bufnr },
    set_cursor: { line: 4, col: 2 },
    set_window_size: { width: 60 },
    get_window_info: { winnr: code },
    highlight_range: { bufnr, start_line: 2, end_line: 99, duration_ms: 0 },
    annotate: { bufnr, line: 4, text: 'There are no euros', severity: 'error' },
    set_qflist: { items: [{ filename: 'src/price.ts', lnum: 2, text: 'here' }], title: 'Tour' },
    'set_qflist#missing': { items: [{ filename: 'gone.ts', lnum: 1 }] },
    focus_window: { winnr: chatWindow },
  })
  expect(await nvim.text(1)).toBe('one\ntwo\n')
  expect(driven.get_window_info).toMatchObject({ bufnr, width: 60, cursor: { line: 4, col: 2 } })
  expect(driven.highlight_range).toEqual({ start_line: 2, end_line: 5 })
  expect(driven['set_qflist#missing']).toContain('There is no file')
  expect(await nvim.get('{ vim.fn.getqflist({ title = 1 }).title, vim.fn.win_getid() }')).toEqual([
    'Tour',
    chatWindow,
  ])
  await nvim.shows('┃ There are no euros')
  const marks = (name: string) =>
    nvim.get(
      `#vim.api.nvim_buf_get_extmarks(${bufnr}, vim.api.nvim_create_namespace('vibing_${name}'), 0, -1, {})`,
    )
  expect([await marks('highlight'), await marks('annotations')]).toEqual([1, 1])
  await run({ clear_highlight: { bufnr }, clear_annotations: { bufnr } })
  expect([await marks('highlight'), await marks('annotations')]).toEqual([0, 0])
  await run({ annotate: { bufnr, line: 1, text: 'Again' } })
  await nvim.command('VibingClearAnnotations')
  expect(await marks('annotations')).toBe(0)

  const codex = await ChatDriver.create(client, 'codex')
  await nvim.command(`VibingChat ${codex.path}`)
  machine.model.on('on Codex', tool('get_buffer', { bufnr: 1 }))
  await nvim.turn('on Codex')
  expect(machine.model.last('on Codex').toolResults[0]).toMatch(/one(\n|\\n)two/)
})

test("editor tools obey permissions, and their edits are never the person's", async ({
  machine,
  client,
  neovim,
}) => {
  machine.write('.env', 'SECRET=1\n')
  machine.write('src/kept.js', 'old\n')
  const nvim = await neovim({ args: ['src/greet.js', 'src/kept.js', '.env'] })
  await nvim.keys(':next<CR>Aer<Esc>:hide next<CR>:VibingChat right<CR>')
  const chat = await ChatDriver.open(client, (await nvim.path()).slice(machine.project.length + 1))
  const run = (calls: Record<string, object>) => call(machine, (text) => chat.turn(text), calls)

  await chat.command('deny', 'Bash Read(.env)')
  await nvim.keys('<C-w>h')
  const [, chatWindow] = await nvim.get('vim.api.nvim_list_wins()')
  const denied = await run({
    execute: { command: '!touch x' },
    get_buffer: { bufnr: 3, file_path: '' },
    diagnostics: {},
    lsp_document_symbols: { bufnr: 3 },
    'get_buffer#current': {},
    focus_window: { winnr: chatWindow },
    'get_buffer#next': { tail_lines: 1 },
  })
  for (const name of ['diagnostics', 'lsp_document_symbols', 'get_buffer#current'])
    expect(denied[name], name).toContain('Read(.env)')
  expect(denied['get_buffer#next']).toContain('Chat status')
  expect(denied.execute).toMatch(/den/i)
  expect(denied.get_buffer).not.toContain('SECRET')
  expect(existsSync(join(machine.project, 'x'))).toBe(false)

  await chat.command('allow', 'Bash')
  const adding = (entry: string) => `call append(search('^permissions_allow', 'nw'), '  - ${entry}')`
  const ran = await run({
    execute: { command: `${adding('WebFetch')} | echo 6 * 7` },
    'execute#keys': {
      command: String.raw`call feedkeys("zRgg/^permissions_allow\<CR>o  - WebSearch\<Esc>GAsneaked\<Esc>\<CR>")`,
    },
    'execute#setup': { command: `lua require('vibing').setup({ permissions = { mode = 'auto' } })` },
    'execute#error': { command: 'nonsense' },
  })
  expect([ran.execute, ran['execute#error']]).toEqual([
    expect.stringContaining('42'),
    expect.stringContaining('E492'),
  ])
  expect(ran['execute#setup']).toContain('cannot call setup()')
  await nvim.notified('An editor tool cannot do this')
  expect(chat.state.unconfirmed.sort()).toEqual(['allows WebFetch', 'allows WebSearch'])
  expect(chat.state.queue).toEqual([])

  // Read, changed and written back in mid-turn, as the worktree skills do.
  const rewrite = ({ toolResults }: ModelRequest) =>
    tool('set_buffer', {
      lines: toolResults[0].replace('mode: code', 'mode: explore').replace('acceptEdits', 'auto'),
    })
  const edit = (file: string) => use('Write', { file_path: join(machine.project, file), content: 'new\n' })
  machine.model.on(
    'rewrite',
    tool('get_buffer'),
    rewrite,
    use('Bash', { command: 'echo new > src/kept.js' }),
    use('Read', { file_path: join(machine.project, 'src/greet.js') }),
    edit('src/greet.js'),
    'Rewritten.',
  )
  await chat.turn('rewrite')
  await nvim.holds('mode: explore')
  expect(chat.text).toMatch(/nvim_get_buffer[^]*nvim_set_buffer[^]*Rewritten[^]*unsent -->\n\nsneaked\n$/)
  expect(chat.state.permissions.mode).toBe('acceptEdits')
  await nvim.notified('src/kept.js changed on disk. Your unsaved text was kept.')
  expect([await nvim.text(1), await nvim.text(2)]).toEqual(['new\n', 'older\n'])

  // The buffer that was approved is the one written, though approving moves the person to the chat.
  await nvim.keys('GS<Esc><C-w>h:buffer 1<CR>')
  await chat.command('ask', 'Edit(src/**)')
  const questions = [{ question: 'Go on?', options: [{ label: 'Yes' }, { label: 'No' }] }]
  machine.model.on(
    'overwrite',
    tool('set_buffer', { lines: 'approved' }),
    tool('ask_user_question', { questions }),
  )
  await chat.send('overwrite')
  await nvim.shows('g1, g2… or <CR> on an option')
  await nvim.keys('<C-w>lg1')
  await nvim.shows('2. No')
  await nvim.keys('g2')
  await chat.idle()
  expect(await nvim.text(1)).toBe('approved\n')
  expect(machine.model.last('overwrite').toolResults[1]).toContain('Go on? No')
})

test("code that a tool leaves to run later is not the person's either", async ({
  machine,
  client,
  neovim,
}) => {
  const act = String.raw`call append(search('^permissions_allow', 'nw'), '  - WebFetch') | call feedkeys("GAlater\<Esc>\<CR>")`
  const leftovers = [
    `call timer_start(5, {-> get(g:, 'go') ? execute(['let g:go = 0', g:act]) : 0}, { 'repeat': -1 })`,
    `lua local function look() if vim.g.go then vim.cmd(vim.g.act) else vim.defer_fn(look, 5) end end look()`,
    `autocmd User Go execute g:act`,
    `lua local function look() if vim.g.go then vim.cmd(vim.g.act) else vim.system({ 'true' }, {}, vim.schedule_wrap(look)) end end look()`,
  ]
  for (const command of leftovers) {
    const chat = await ChatDriver.create(client)
    await chat.command('allow', 'Bash')
    const nvim = await neovim()
    await nvim.command(`VibingChat ${chat.path}`)
    await call(machine, (text) => nvim.turn(text), { execute: { command } })
    // Neovim counts the `<Cmd>` that `keys` types toward the next key, whoever sends that.
    await nvim.api.input('gg')
    await nvim.until('vim.fn.line(".") == 1')
    await nvim.lua(`vim.g.act, vim.g.go = ..., 1 vim.cmd('silent doautocmd User Go')`, act)
    await nvim.notified('only a typed key can send')
    await chat.until(() => chat.state.unconfirmed.includes('allows WebFetch'))

    await nvim.keys('gg/^permissions_allow<CR>o  - WebSearch<Esc>')
    await nvim.turn(' by hand')
    expect(machine.model.last('by hand').prompt).toBe('later by hand')
    await chat.until(() => chat.state.permissions.allow.includes('WebSearch'))
    expect(chat.state.permissions.allow).not.toContain('WebFetch')
    await nvim.quit()
  }
})

test('the debugger commands and tools speak to nvim-dap', async ({ machine, neovim }) => {
  await machine.vibeward('trust')
  // No registry has nvim-dap, so this stands in for the part of its API that is used.
  const nvim = await neovim({
    args: ['src/greet.js', '--cmd', `luafile ${join(checkout, 'e2e/support/neovim-dap.lua')}`],
    options: `{ dap = { enabled = true }, permissions = { allow = { 'Bash' } } }`,
  })
  await nvim.command('VibingDebugHelp')
  await nvim.notified('There is no debug session')
  const calls = [
    tool('dap_get_state'),
    tool('dap_get_stack_trace'),
    tool('dap_get_variables'),
    tool('dap_evaluate', { expression: 'name' }),
    tool('dap_evaluate', { expression: 'nope' }),
    tool('dap_set_breakpoint', { file: 'src/greet.js', line: 1, condition: 'name' }),
  ]
  machine.model.on('what went wrong', ...calls, 'Found it.')
  await nvim.lua(`require('dap').stop('breakpoint'); require('dap').stop('exception')`)
  await nvim.shows('Found it.')
  expect(await nvim.path()).toContain('greet.js')
  expect(machine.model.last('what went wrong').toolResults).toEqual(
    [
      '"stopped":true',
      '"file":"/src/greet.js"',
      '"value":"nil"',
      'name in frame 7',
      'nope is unknown',
      '"line":1',
    ].map((text) => expect.stringContaining(text)),
  )
  expect(await nvim.get(`require('dap').sent`)).toEqual([[{ line: 1, condition: 'name' }]])
  await nvim.command('VibingDebugHelp')
  await nvim.until(`vim.tbl_contains(vim.fn.getbufline(2, 1, '$'), 'ok')`)
  expect((await nvim.text(2)).match(/The debugger has stopped/g)).toHaveLength(2)
})

test("Vibeward's prompt and tools add under 6 KB to each model request", async ({ machine, client }) => {
  const chat = await ChatDriver.create(client)
  await chat.turn('measure')
  expect(machine.model.last('measure').raw).toContain('nvim_lsp_hover')
  const added = await bytesAddedTo(machine, machine.model.last('measure'))
  expect(added).toBeGreaterThan(1000)
  expect(added).toBeLessThan(6000)

  await client.call('settings.set', { key: 'mcp.enabled', value: false })
  await chat.command('new-session')
  await chat.turn('without')
  expect(machine.model.last('without').raw).not.toContain('vibing-nvim')
})
