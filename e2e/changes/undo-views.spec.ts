import { join } from 'node:path'
import { ChatDriver } from '../support/chat-driver'
import { expect } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { test } from '../support/neovim'
import { screenshots } from '../support/screenshots'
import { use } from '../support/script'

const cart = `export function total(items) {
  const sum = items.reduce((all, item) => all + item.price, 0)
  return sum
}

// Prices are in cents.
const freeFrom = 5000
const postage = 490
const currency = 'EUR'

export function shipping(sum) {
  return sum > freeFrom ? 0 : postage
}
`

function scriptTurn(machine: Machine): void {
  machine.write('src/cart.js', cart)
  const file = (name: string) => ({ file_path: join(machine.project, 'src', name) })
  const content = cart
    .replace('item.price,', 'item.price * item.count,')
    .replace('sum > freeFrom', 'sum >= freeFrom')
  machine.model.on(
    'Fix the cart',
    use('Read', file('cart.js')),
    use('Write', { ...file('cart.js'), content }),
    use('Write', { ...file('tax.js'), content: 'export const rate = 0.19\n' }),
    'Fixed.',
  )
}

test(
  'a turn is reviewed, commented on and rewound in the app',
  { tag: '@slow' },
  async ({ machine, app, client }) => {
    scriptTurn(machine)
    const chat = await ChatDriver.create(client)
    await chat.turn('Fix the cart')
    await app.goto(`${machine.origin}/chats/${chat.id}`)
    const card = app.getByLabel('Modified Files')
    const press = (name: string) => app.getByRole('button', { name, exact: true }).click()
    const message = app.getByLabel('Message', { exact: true })

    await card.getByText('src/cart.js').click()
    await expect(card.locator('.added .diff-word')).toContainText(['count', '='])
    await expect(card.locator('.tok-keyword').first()).toHaveText('export')
    await press('Keep hunk 1')
    await card.locator('.diff-line').first().focus()
    await app.keyboard.press('n')
    await app.keyboard.press('x')
    await expect(card.locator('.badge')).toHaveText([
      'partly reverted',
      'partly reverted',
      'kept',
      'reverted',
      'added',
    ])
    expect(machine.read('src/cart.js')).toMatch(/item.count.*sum > freeFrom/s)

    for (const key of ['Home', 'j', 'ArrowDown', 'Shift+ArrowDown', 'c']) await app.keyboard.press(key)
    await app.keyboard.type('Count may be missing.')
    await app.keyboard.press('Enter')
    await expect(card).toContainText('In your next message')
    await card.locator('.diff-line', { hasText: 'const currency' }).locator('span').first().click()
    await app.getByLabel('Comment').fill('Move this to settings.')
    await screenshots(app, 'review-turn')
    const fold = card.getByRole('button', { name: /src\/cart.js/, expanded: true })
    await fold.click()
    await expect(app.getByLabel('Comment')).toBeHidden()
    await card.getByRole('button', { name: /src\/cart.js/, expanded: false }).click()
    await expect(app.getByLabel('Comment')).toHaveValue('Move this to settings.')
    await expect(card).toContainText('In your next message')
    await press('Add comment')
    await expect(message).toHaveValue(
      /^On `src\/cart.js:2`:\n```\n- .*\n\+ .*count.*\n```\nCount may be missing.\n\nOn `src\/cart.js:9`/,
    )
    await message.press('Enter')
    await expect(app.getByRole('log')).toContainText(/Move this to settings.\s*ok/)
    await chat.idle()
    expect(machine.model.last('Count may be missing').raw).toContain('Reverted: src/cart.js, only')
    await expect(card).not.toContainText('In your next message')

    await press('Revert this turn')
    await expect(app.getByText('Reverted src/tax.js.')).toBeVisible()
    await app.reload()
    await press('Undo the revert of src/tax.js')
    await expect.poll(() => machine.git('status', '--short')).toContain('tax.js')

    await message.fill('/rewind')
    await press('Send')
    await expect(app.getByRole('dialog').getByRole('option')).toHaveText([/^2\. On/, '1. Fix the cart'])
    await app.getByRole('dialog').getByRole('option').last().click()
    await expect(app.getByRole('dialog').getByRole('option')).toHaveCount(3)
    await app.keyboard.press('Escape')
    await app.getByRole('button', { name: 'Rewind to here' }).first().click()
    await screenshots(app, 'rewind')
    await app.getByRole('dialog').getByRole('option', { name: 'Code and conversation' }).click()
    await expect(message).toHaveValue('Fix the cart')
    expect(machine.read('src/cart.js')).toBe(cart)
    await app.getByRole('button', { name: 'Undo', exact: true }).last().click()
    await expect(app.getByText('The turns and their code are back.')).toBeVisible()
    await expect(message).toHaveValue('')
    expect(machine.read('src/cart.js')).toContain('item.count')
  },
)

test('and in Neovim, whose buffers follow', async ({ machine, neovim }) => {
  await machine.vibeward('trust')
  scriptTurn(machine)
  const nvim = await neovim({ args: ['src/cart.js'] })
  await nvim.command('VibingChat right')
  await nvim.turn('Fix the cart')
  await nvim.holds('>= freeFrom', 1)
  await nvim.keys('?^src/cart.js<CR>gd')
  await nvim.shows('-  const sum')

  await nvim.keys('<Tab>s')
  await nvim.shows('@@ [kept]')
  await nvim.keys('Gx')
  await nvim.notified('Reverted a hunk of src/cart.js.')
  await nvim.shows('[partly reverted] src/cart.js')
  await nvim.holds('sum > freeFrom', 1)
  await nvim.keys('u')
  await nvim.holds('>= freeFrom', 1)
  await nvim.shows('[partly kept] src/cart.js')
  await nvim.willAnswer('Why count?')
  await nvim.keys('3GVjc')
  await nvim.notified('The comment is in your next message.')
  await nvim.keys('R')
  await nvim.until('vim.fn.winnr("$") == 2')
  await nvim.holds('On `src/cart.js:2`:\n```\n-  const sum')
  await nvim.holds('sum > freeFrom', 1)
  await nvim.command('VibingUndo')
  await nvim.holds('>= freeFrom', 1)

  await nvim.willAnswer('Fix the cart', 'Code and conversation')
  await nvim.command('VibingRewind')
  await nvim.holds('---\n\n## User <!-- unsent -->\n\nFix the cart\n\nOn `src/cart.js:2`')
  await nvim.holds(cart, 1)
  await nvim.willAnswer('From "Fix the cart"')
  await nvim.command('VibingUnrewind')
  await nvim.holds('Fixed.')
  await nvim.holds('item.count', 1)
})

test('a save in Neovim while a command runs is left out, and both views ask about the rest', async ({
  machine,
  neovim,
  app,
}) => {
  machine.write('notes.md', 'notes\n')
  machine.write('.vibing/run.sh', 'echo built > out.txt; until [ -e ../saved ]; do sleep 0.05; done')
  const write = use('Write', { file_path: join(machine.project, 'new.txt'), content: 'new' })
  machine.model.on('Build', write, use('Bash', { command: 'sh .vibing/run.sh' }), 'Built.')
  const nvim = await neovim({ args: ['notes.md'] })
  await nvim.command('VibingChat right')
  await nvim.keys('i/allow Bash<Esc><CR>')
  await nvim.holds('- Bash')
  await nvim.keys('GiBuild<Esc><CR>')
  await expect.poll(() => machine.git('status', '--short')).toContain('out.txt')
  await nvim.keys('<C-w>pAmine<Esc>:w<CR><C-w>p')
  await nvim.until('vim.fn.getbufvar(1, "&modified") == 0 and vim.fn.bufnr() ~= 1')
  machine.write('../saved', '')
  await nvim.holds('### Modified Files\n\nnew.txt\nout.txt\n')

  await nvim.willAnswer('Revert only new.txt')
  await nvim.keys('G?^out.txt<CR>gd')
  await nvim.shows('+built')
  await nvim.keys('R')
  await nvim.notified('Reverted new.txt. Left unchanged: out.txt, as you chose.')

  await app.getByRole('link', { name: /^Build/ }).click()
  await app.getByRole('button', { name: 'Revert this turn' }).click()
  await expect(app.getByRole('dialog')).toContainText('by it or by you: out.txt')
  await screenshots(app, 'revert-question')
  await expect(app.getByRole('button', { name: 'Cancel' })).toBeFocused()
  await app.keyboard.press('Enter')
  await expect(app.getByRole('dialog')).toBeHidden()
  expect(machine.git('status', '--short')).toContain('out.txt')
  await app.getByRole('button', { name: 'Revert this turn' }).click()
  await app.getByRole('dialog').getByRole('button', { name: 'Revert out.txt' }).click()
  await expect(app.getByText('Reverted out.txt.')).toBeVisible()
  expect(machine.git('status', '--short')).not.toMatch(/new|out/)
  expect(machine.read('notes.md')).toBe('notesmine\n')
})
