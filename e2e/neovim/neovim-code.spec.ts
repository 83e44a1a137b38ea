import { AppClient } from '../support/app-client'
import { expect } from '../support/fixtures'
import { putRecords } from '../support/map-records'
import { test } from '../support/neovim'
import { phase, ticket } from '../support/plan'
import { forbids, mapped } from '../support/rules'
import { use } from '../support/script'

const numbered = (count) =>
  Array.from({ length: count }, (_, at) => `const v${at + 1} = ${at + 1}\n`).join('')
const edit = (machine, file, old_string, new_string) =>
  use('Edit', { file_path: `${machine.project}/${file}`, old_string, new_string })
const read = (machine, file) => use('Read', { file_path: `${machine.project}/${file}` })

async function start(machine, neovim, records = []) {
  machine.write('a.ts', numbered(30))
  machine.write('b.ts', numbered(3))
  machine.commit('Begin')
  await machine.vibeward('trust')
  await putRecords(await AppClient.pair(await machine.startBridge()), records)
  const nvim = await neovim({ args: ['a.ts'] })
  await nvim.until(`require('vibing.link').is_connected()`)
  return nvim
}

test('a range is edited in place: its approval is answered there, and typing meanwhile is kept', async ({
  machine,
  neovim,
}) => {
  machine.model.on(
    'double it',
    read(machine, 'a.ts'),
    use('Bash', { command: 'node -p 6*7' }),
    edit(machine, 'a.ts', 'v10 = 10', 'v10 = 20'),
    'Doubled.',
  )
  machine.model.on('and again', 'Once is enough.')
  const nvim = await start(machine, neovim)
  await nvim.lua(
    `vim.diagnostic.set(vim.api.nvim_create_namespace('lsp'), 0, { { lnum = 9, col = 0, message = 'too small' } })`,
  )
  await nvim.keys('11GA // unsaved<Esc>10GVj:VibingEdit double it<CR>')
  await nvim.shows('g1 allow once')
  await nvim.shows('Command: node -p 6*7')
  const sent = machine.model.last('double it').raw
  for (const text of ['const v11 = 11 // unsaved', 'Line 10, error: too small', 'lines 10 to 11'])
    expect(sent).toContain(text)
  expect(await nvim.get('{ vim.fn.winnr("$"), vim.fn.line("."), vim.fn.expand("%") }')).toEqual([
    1,
    10,
    'a.ts',
  ])

  await nvim.keys('ggO// typed meanwhile<Esc>g1')
  await nvim.notified('Doubled.')
  await nvim.holds('v10 = 20')
  await nvim.holds('// typed meanwhile\nconst v1 = 1')
  expect(await nvim.get('vim.fn.maparg("g1", "n")')).toBe('')
  await nvim.keys(':VibingEdit and again<CR>')
  await nvim.notified('Once is enough.')
  expect(machine.model.last('and again').raw).toContain('Doubled.')
  expect(machine.read('a.ts')).toMatch(/^\/\/ typed meanwhile\n.*v10 = 20\n.*\/\/ unsaved/s)
})

test('unsaved text outlives a prompt that was left, and a copy that was written', async ({
  machine,
  neovim,
}) => {
  const nvim = await start(machine, neovim)
  const changeFile = async (text) => {
    machine.write('a.ts', text)
    await nvim.lua(`require('vibing.files').reload({ vim.uv.fs_realpath('a.ts') })`)
  }
  await nvim.lua(`vim.ui.input = function(_, done) done(nil) end`)
  await nvim.keys('ggO// mine<Esc>:VibingEdit<CR>')
  await changeFile(numbered(31))
  await nvim.notified('Your unsaved text was kept')
  await nvim.holds('// mine')

  await nvim.keys(':edit!<CR>ggO// mine again<Esc>:write copy.ts<CR>')
  await changeFile(numbered(32))
  await nvim.holds('v32 = 32')
  expect(await nvim.text()).toBe(`// mine again\n${numbered(32)}`)
})

test("a turn's hunks show in the files, and are reviewed across them", async ({ machine, neovim }) => {
  machine.model.on(
    'change three',
    read(machine, 'a.ts'),
    read(machine, 'b.ts'),
    edit(machine, 'a.ts', 'v3 = 3', 'v3 = 300'),
    edit(machine, 'a.ts', 'v25 = 25', 'v25 = 2500'),
    edit(machine, 'b.ts', 'const v2 = 2\n', ''),
    'Changed.',
  )
  const nvim = await start(machine, neovim)
  const place = () => nvim.get('vim.fn.expand("%") .. ":" .. vim.fn.line(".")')
  await nvim.keys(':VibingChat right<CR>')
  await nvim.turn('change three')
  await nvim.shows('const v25 = 25 ')
  await nvim.until(`vim.fn.foldclosed(vim.fn.search('Edit(', 'nw')) > 0 and vim.fn.foldclosed(1) == 1`)

  await nvim.keys('<C-w>hggO// mine<Esc>:VibingHunk next<CR>')
  expect(await place()).toBe('a.ts:4')
  await nvim.keys(':VibingHunk keep<CR>:VibingHunk next<CR>:VibingHunk revert<CR>')
  expect(await nvim.text()).toBe(`// mine\n${numbered(30).replace('v3 = 3', 'v3 = 300')}`)
  await nvim.lua(`vim.keymap.set('n', ']h', '<Plug>(vibing-hunk-next)')`)
  await nvim.keys(']h:VibingHunk comment why remove it?<CR>')
  expect(await place()).toBe('b.ts:2')
  await nvim.shows('why remove it?')
  await nvim.keys(':VibingHunk! revert<CR>:VibingHunk next<CR>')
  await nvim.notified('no more')
  expect([machine.read('b.ts'), machine.read('a.ts')]).toEqual([numbered(3), await nvim.text(1)])

  await nvim.keys('<C-w>l/^b.ts<CR>gd')
  await nvim.shows('2      -const v2 = 2')
  await nvim.keys('d')
  await nvim.shows('Before: b.ts')
  expect(await nvim.get('{ vim.wo.diff, vim.bo.syntax }')).toEqual([true, 'typescript'])
})

test('violations are diagnostics while typing, and a rule is written in one buffer', async ({
  machine,
  neovim,
}) => {
  const nvim = await start(
    machine,
    neovim,
    mapped('Quiet', 'No logging.', ['*.ts'], forbids('code', 'console.log($$$)')),
  )
  const found = () =>
    nvim.get(`vim.tbl_map(function(each) return each.lnum .. ' ' .. each.message end, vim.diagnostic.get(0))`)
  await nvim.keys('oconsole.log(1) // console.log(2)<Esc>')
  await expect.poll(found).toEqual(['1 Quiet: no code may match "console.log($$$)"'])

  await nvim.keys('V:VibingRule<CR>')
  await nvim.holds('code: console.log($$$)')
  await nvim.keys('Goregex: (<Esc>:w<CR>')
  await nvim.notified('That is no regular expression')
  await nvim.keys('dd:wq<CR>')
  await nvim.until(`(opened_url or ''):find('clipping')`)
  await nvim.keys('dd')
  await expect.poll(found).toEqual([])
})

test('pickers start a ticket and find its chat, and a hidden chat says when it is done', async ({
  machine,
  neovim,
}) => {
  machine.model.on('Ticket: Add a cart', use('Bash', { command: 'node -p 6*7' }), 'Added.')
  const nvim = await start(machine, neovim, [
    phase('Shop', 1, { id: 'p' }),
    ticket('Add a cart', 1, { phaseId: 'p' }),
  ])
  await nvim.willAnswer('Add a cart · todo · Shop', 'Start here')
  await nvim.command('VibingTickets')
  await nvim.holds('Ticket: Add a cart')
  await nvim.keys('<CR>')
  await nvim.shows('g1, g2')
  await nvim.keys('g1:VibingToggleChat<CR>')
  await nvim.notified('Add a cart')

  const again = await neovim()
  await again.keys(':VibingToggleChat<CR>:2VibingChatJumpPrevUser<CR>zt')
  await again.holds('Added.')
  expect(await again.get(`vim.fn.getline(vim.fn.line('w0'))`)).toMatch(/^## User <!-- \d/)
  await again.willAnswer('Add a cart')
  await again.keys(':enew<CR>:VibingChats<CR>')
  await again.holds('Added.')
})
