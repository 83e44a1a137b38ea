import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '../support/fixtures'
import { newMapping, newNode, putRecords } from '../support/map-records'
import { test } from '../support/neovim'
import { screenshots } from '../support/screenshots'
import { use } from '../support/script'

test('windows, context, jumps and pickers work as in vibing.nvim', async ({ machine, neovim }) => {
  await machine.vibeward('trust')
  machine.write('notes/a b.txt', 'from oil\n')
  const nvim = await neovim({
    args: ['src/greet.js'],
    options: `{ chat = { window = { position = 'right', width = 50 } }, keymaps = { add_context = '<C-g>' } }`,
  })
  const shape = () =>
    nvim.get('{ vim.fn.winnr(), vim.fn.winnr("$"), vim.fn.winwidth(0), vim.fn.winheight(0) }')
  const shapes = {
    left: [1, 2, 50, 38],
    top: [1, 2, 120, 16],
    bottom: [2, 2, 120, 16],
    float: [2, 2, 50, 32],
    current: [1, 1, 120, 38],
  }
  for (const [position, expected] of Object.entries(shapes)) {
    await nvim.command(`VibingChat ${position}`)
    expect(await shape(), position).toEqual(expected)
    expect(await nvim.get('vim.wo.linebreak')).toBe(true)
    await nvim.keys('q')
    expect(await nvim.get('{ vim.fn.bufnr(), vim.fn.winnr("$"), vim.wo.linebreak }')).toEqual([1, 1, false])
  }
  await nvim.command('VibingChat sideways')
  await nvim.notified('neither a file nor one of')
  await nvim.command('VibingChat src/greet.js')
  await nvim.notified('is not a chat')
  expect(await nvim.get(`vim.fn.getcompletion('VibingChatFork b', 'cmdline')`)).toEqual(['bottom', 'back'])

  // Context is added first, and the chat is opened afterwards.
  await nvim.keys('ounsaved line<Esc>:2VibingContext<CR>')
  expect(await nvim.get(`vim.fn.getreg('"')`)).toBe('@file:src/greet.js:L2-L2')
  await nvim.command('VibingChat')
  expect(await shape()).toEqual([2, 2, 50, 38])
  await nvim.lua(
    `local folder = ...
    package.loaded.oil = {
      get_current_dir = function() return folder end,
      get_entry_on_line = function() return { name = 'a b.txt' } end,
    }
    vim.cmd('new | set filetype=oil | VibingContext | close')`,
    join(machine.project, 'notes/'),
  )
  await nvim.turn('first')
  expect(machine.model.last('first').raw).toMatch(/unsaved line[^]*from oil/)
  await nvim.shows('Context: @file:src/greet.js:L2-L2')
  await nvim.command('VibingClearContext')
  await nvim.willAnswer('src/greet.js')
  await nvim.keys('<C-g>')
  await nvim.shows('Context: @file:src/greet.js\n')

  await nvim.keys(':VibingToggleChat<CR>')
  expect(await shape()).toEqual([1, 1, 120, 38])
  await nvim.command('VibingToggleChat')
  await nvim.willAnswer('/permissions', 'Bash', 'allow', 'npm:*')
  await nvim.command('VibingSlashCommands')
  await nvim.holds('\n/permissions \n')
  await nvim.keys('<CR>')
  await nvim.holds('  - Bash(npm:*)\n')
  await nvim.send('/help')
  await nvim.shows('Slash commands')
  await nvim.keys('qG:9VibingChatJumpPrevUser<CR>')
  expect(await nvim.get('vim.fn.getline(vim.fn.line(".") + 2)')).toBe('first')
  await nvim.keys(':VibingChatJumpPrevUser<CR>:2VibingChatJumpNextUser<CR>')
  await nvim.notified('There is no previous User section')
  expect(await nvim.get('vim.fn.getline(vim.fn.line(".") + 2)')).toBe('/help')
  await nvim.keys('<C-o>')
  expect(await nvim.get('vim.fn.getline(vim.fn.line(".") + 2)')).toBe('first')

  await nvim.keys('GAsee src/greet.js:2 (https://example.com/a).<Esc>gx0wgf')
  expect(await nvim.get('{ opened_url, vim.fn.bufnr(), vim.fn.line("."), vim.fn.winnr("$") }')).toEqual([
    'https://example.com/a',
    1,
    2,
    2,
  ])
  // nvim-cmp, as far as the plugin calls it: the source is there without the person naming it.
  await nvim.lua(`local config = { sources = { { name = 'path' } } }
    package.loaded.cmp = {
      register_source = function(_, source) cmp_source = source end,
      get_config = function() return config end,
      setup = { buffer = function(own) config = own end },
    }`)
  await nvim.keys('<C-w>lo/effort h')
  await nvim.until('cmp_source and cmp_source:is_available()')
  await nvim.lua('cmp_source:complete({}, function(response) offered = response.items[1].label end)')
  await nvim.until('offered == "high"')
  await nvim.keys('<Esc>u<C-w>h')
  expect(await nvim.get('package.loaded.cmp.get_config().sources')).toEqual([
    { name: 'vibing' },
    { name: 'path' },
  ])
  await nvim.command('VibingCopyUnsentUserHeader')
  expect(await nvim.get(`vim.fn.getreg('"')`)).toBe('## User <!-- unsent -->')
  await nvim.keys('<C-w>l:let g:vibing_debug_stream = 1<CR>')
  await nvim.turn('traced')
  await nvim.notified('"type":"result"')
  expect(await nvim.get(`require('vibing').get_adapter():execute('ping')`)).toEqual({ content: 'ok' })
})

test('the spec map, diffs and the app are a key away', async ({ machine, app, client, neovim }) => {
  const rule = newNode({ type: 'rule', name: 'Greetings are polite', content: 'Always say please.' })
  const hidden = newNode({ type: 'rule', name: 'Switched off', active: false })
  await putRecords(client, [rule, hidden, newMapping(rule.id, 'src/**'), newMapping(hidden.id, '**')])
  machine.write('src/list.js', 'one\ntwo\nthree\n')
  machine.commit('List')
  const nvim = await neovim({ args: ['src/greet.js'] })
  await nvim.willAnswer('[rule] Greetings')
  await nvim.command('VibingSpecs')
  await nvim.shows('Always say please.')
  expect(await nvim.get('prompts[1]')).not.toContain('Switched off')
  expect(await nvim.get('vim.bo.modifiable')).toBe(false)
  await nvim.keys('q')
  await nvim.until(`require('vibing').statusline() == '1 spec'`)

  const file = (name: string) => ({ file_path: join(machine.project, 'src', name) })
  machine.model.on(
    'be polite',
    use('Read', file('list.js')),
    use('Edit', { ...file('list.js'), old_string: 'three', new_string: 'thrice' }),
    use('Write', { ...file('new.js'), content: 'fresh\n' }),
    'Done.',
  )
  await nvim.command('VibingChat right')
  await nvim.turn('be polite')
  const chatPath = await nvim.path()
  await nvim.keys('?^src/new.js<CR>gd')
  await nvim.shows('+fresh')
  await nvim.keys('k')
  await nvim.shows('+thrice')
  await nvim.keys('<Tab><C-j>')
  await nvim.shows('+fresh')
  await nvim.keys('q')
  await nvim.until('vim.fn.winnr("$") == 2')
  await nvim.keys('GAsrc/list.js<Esc>gd')
  await nvim.shows('-three')
  await nvim.keys('<Esc>u')

  await nvim.command('VibingOpen')
  await nvim.until('opened_url')
  await app.goto(await nvim.get('opened_url'))
  const place = '{ vim.fn.expand("%:t"), vim.fn.line(".") }'
  await app.getByLabel('Modified Files').getByRole('button', { name: 'Open in Neovim' }).first().click()
  await expect.poll(() => nvim.get(place)).toEqual(['list.js', 3])
  await screenshots(app, 'open-in-neovim')
  await nvim.command('buffer 1')
  await app.getByRole('button', { name: 'Open in Neovim' }).nth(1).click()
  await expect.poll(() => nvim.get(place)).toEqual(['list.js', 3])

  await nvim.willAnswer('[node] Greetings', '[chat]')
  await nvim.command('VibingSearch polite')
  await nvim.shows('Always say please.')
  await nvim.keys('q:VibingSearch polite<CR>')
  await expect.poll(() => nvim.path()).toBe(chatPath)
  await nvim.quit()
  await expect(app.getByRole('button', { name: 'Open in Neovim' })).toHaveCount(0)
})

test("the chat commands run the bridge's, and follow their results", async ({ machine, neovim }) => {
  await machine.vibeward('trust')
  const nvim = await neovim({
    options: '{ agent = { token_usage = { warn_context = 150, cache_ttl_sec = 1 } } }',
  })
  const runs = async (command: string, notice: string) => {
    await nvim.command(command)
    await nvim.notified(notice)
  }
  await runs('VibingChatFork', 'There is no open chat')
  await runs('VibingReloadCommands', 'were reloaded')
  await nvim.command('VibingChat')
  const summarise = `require('vibing.application.chat.use_case').generate_and_insert_summary({ buf = vim.fn.bufnr() }, {
    on_done = function(ok, problem) outcomes = vim.list_extend(outcomes or {}, { ok, problem }) end })`
  await nvim.lua(summarise)
  await nvim.notified('no conversation yet')
  const task = {
    description: 'Look',
    prompt: 'Subtask',
    subagent_type: 'general-purpose',
    run_in_background: false,
  }
  machine.model.on('Delegate', use('Agent', task))
  await nvim.turn('Delegate')
  await nvim.lua(summarise)
  await nvim.until('#outcomes == 3')
  expect(await nvim.get('outcomes')).toEqual([false, 'This chat has no conversation yet.', true])
  expect(await nvim.text()).toContain('## summary')

  await runs('VibingSummarize --with-title', 'Renamed to')
  await nvim.until(`vim.fn.expand('%'):find('^.vibing/chat/chat%-%d+%-ok.md$')`)
  const source = await nvim.path()
  await nvim.keys('GAlater<Esc>:w<CR>')
  expect(machine.read(source)).toMatch(/later\n$/)
  expect(await nvim.get('#vim.api.nvim_list_bufs()')).toBe(2)
  // The note must not push the line that is being typed out of a full window.
  await nvim.keys('zb')
  await nvim.command('VibingSchedule 1h30m')
  await nvim.shows('This message is sent at')
  await nvim.shows('\nlater\n')
  await nvim.command('VibingPendingResumes')
  await nvim.shows('Scheduled and parked')
  await nvim.keys('q:VibingCancelResume<CR>')
  await expect.poll(() => nvim.screen.text).not.toContain('This message is sent at')
  await nvim.keys('u')

  const offshoots = {
    VibingChatFork: '-fork-1.md',
    VibingChatHandoff: '-handoff-1.md',
    VibingSubagentChat: '-agent-',
  }
  for (const [command, ending] of Object.entries(offshoots)) {
    await nvim.command(`${command} left`)
    await expect.poll(() => nvim.path()).toContain(ending)
    expect(await nvim.get('{ vim.fn.winnr(), vim.fn.winnr("$") }')).toEqual([1, 2])
    await nvim.keys('q')
  }
  await nvim.command('VibingCompact the greeting')
  await nvim.holds('/compact the greeting')
  await nvim.until(`not require('vibing').statusline():find('responding')`)

  await nvim.command('VibingDailySummary')
  await expect.poll(() => nvim.path()).toContain('.vibing/daily/')
  const other = join(machine.root, 'other')
  const exchange = '## User <!-- 2020-02-02 10:00:00 -->\n\nfar away\n\n## Assistant\n\nHi\n'
  machine.write(join(other, 'blog/.vibing/chat/a.md'), `---\nvibing.nvim: true\n---\n\n${exchange}`)
  await runs('VibingDailySummary 2020-02-02', 'No chat has messages')
  await nvim.lua(`require('vibing').setup(vim.tbl_extend('force', require('vibing').options, ...))`, {
    daily_summary: { search_dirs: [other] },
  })
  await nvim.command('VibingDailySummaryAll 2020-02-02')
  await nvim.holds('blog/.vibing/chat/a.md')
  expect(await nvim.path()).toContain('daily/2020-02-02.md')
  expect(machine.model.requests.at(-1)!.raw).toContain('far away')
  await nvim.willAnswer('Delete all 4')
  await runs('VibingDeleteChats', 'Deleted 4 chats')
  expect([existsSync(source), await nvim.get(`vim.fn.bufexists('${source}')`)]).toEqual([false, 0])
  await runs('VibingUndo', 'Restored 4 chats')
  expect(existsSync(source)).toBe(true)

  const idle =
    '## Assistant <!-- 2020-01-01 10:00:00 -->\n\nHi\n\n### Tokens <!-- context=9000 -->\n\ncontext 9k'
  machine.write(
    '.vibing/chat/old.md',
    `---\nvibing.nvim: true\nsession_id: abc\n---\n\n${idle}\n\n## User <!-- unsent -->\n\n\n`,
  )
  await nvim.command('VibingChat .vibing/chat/old.md')
  await nvim.willAnswer('new chat')
  await nvim.send('costly')
  await expect.poll(() => nvim.path()).not.toContain('old.md')
  await nvim.holds('unsent -->\n\ncostly\n')
})
