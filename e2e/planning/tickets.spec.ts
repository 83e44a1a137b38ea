import type { Page } from '@playwright/test'
import { join } from 'node:path'
import { expectAccessible } from '../support/accessibility'
import { expect, test } from '../support/fixtures'
import { newNode, putRecords, sendEdits } from '../support/map-records'
import { connectMcp } from '../support/mcp-client'
import { namesIn, phase, planRow, ticket } from '../support/plan'
import { screenshots } from '../support/screenshots'
import { gate, say, use } from '../support/script'
import { waitUntilInstalled } from '../support/service-worker'

const top = { targetPosition: { x: 60, y: 4 } }
async function choose(page: Page, words: string): Promise<void> {
  await page.getByRole('dialog').getByRole('combobox').fill(words)
  await page.keyboard.press('Enter')
}

test(
  'phases and tickets are made, ordered and edited offline, and reach an agent',
  { tag: '@slow' },
  async ({ app, client, machine }) => {
    const pane = app.getByRole('region', { name: 'Ticket', exact: true })
    const dialog = app.getByRole('dialog')
    await putRecords(client, [newNode({ id: 'money', name: 'Money', type: 'rule', content: 'Use cents.' })])
    await app.keyboard.press('ControlOrMeta+6')
    await expect(app.getByText('Use cents.')).toBeVisible()
    await waitUntilInstalled(app)
    await machine.stopBridge()

    await app.keyboard.press('ControlOrMeta+3')
    await app.getByRole('button', { name: 'New phase' }).click()
    await app.keyboard.press('Enter')
    await expect(dialog.getByRole('alert')).toHaveText('A name is required.')
    await dialog.getByLabel('Name').fill('Launch')
    await app.keyboard.press('Escape')
    await app.keyboard.press('n')
    await expect(dialog.getByLabel('Name')).toHaveValue('Launch')
    await dialog.getByLabel('Keep open').check()
    for (const name of ['Launch', 'Basket', 'Checkout']) {
      await dialog.getByLabel('Name').fill(name)
      await app.keyboard.press('Enter')
      await expect(planRow(app, name)).toBeVisible()
    }
    await app.keyboard.press('Escape')
    await app.keyboard.press('Alt+ArrowUp')
    await app.keyboard.press('Alt+ArrowUp')
    await expect(namesIn(app, 'Phases')).toHaveText(['Checkout', 'Launch', 'Basket'])
    await planRow(app, 'Basket').dragTo(planRow(app, 'Checkout'), top)
    await expect(namesIn(app, 'Phases')).toHaveText(['Basket', 'Checkout', 'Launch'])
    await planRow(app, 'Basket').click()
    await app.keyboard.press('s')
    await choose(app, 'active')
    await app.getByRole('button', { name: 'Add ticket' }).click()
    await dialog.getByLabel('Keep open').check()
    for (const name of ['Sum', 'Tax', 'Coupons', 'Gift wrap']) {
      await dialog.getByLabel('Name').fill(name)
      await app.keyboard.press('Enter')
      await expect(app.getByRole('link', { name })).toBeVisible()
    }
    await app.keyboard.press('Escape')

    await app.getByRole('link', { name: 'Sum' }).click()
    await pane.getByLabel('Name').fill('Sum the basket ')
    await pane.getByText('Add a description').click()
    await expect(pane.getByRole('textbox', { name: 'Description' })).toBeFocused()
    await app.keyboard.type('Add up **every** line.')
    await pane.getByRole('button', { name: 'Add criterion' }).click()
    await app.keyboard.type('An empty basket is free\nTotals are rounded\n')
    await pane.getByLabel('Met: Totals are rounded').check()
    await pane.getByRole('button', { name: 'Link node' }).click()
    await choose(app, 'money')
    await pane.getByRole('button', { name: 'Link ticket' }).click()
    await choose(app, 'tax')
    await pane.getByLabel('Status').selectOption('In review')
    await expect(planRow(app, 'Sum the basket')).toContainText('1/2')
    await app.getByLabel('Phase filter').selectOption('All phases')
    await planRow(app, 'Gift wrap').click()
    await app.keyboard.press('Alt+ArrowDown')
    await planRow(app, 'Coupons').dragTo(app.getByRole('heading', { name: 'Launch' }))
    await planRow(app, 'Tax').dragTo(planRow(app, 'Sum the basket'), top)
    const arranged = ['Basket', 'Tax', 'Sum the basket', 'Checkout', 'Gift wrap', 'Launch', 'Coupons']
    await expect(namesIn(app, 'Tickets')).toHaveText(arranged)
    await app.reload()
    await expect(namesIn(app, 'Tickets')).toHaveText(arranged)
    await planRow(app, 'Sum the basket').click()
    await expect(pane.locator('strong')).toHaveText('every')
    await screenshots(app, 'ticket')
    await expectAccessible(app)

    await app.keyboard.press('b')
    await app.keyboard.press('ArrowLeft')
    await app.keyboard.press('Alt+ArrowRight')
    await expect(namesIn(app, 'In progress')).toHaveText(['Tax'])
    await app.keyboard.press('Escape')
    await planRow(app, 'Tax').dragTo(app.getByRole('list', { name: 'Done' }))
    await expect(namesIn(app, 'Done')).toHaveText(['Tax'])
    await expectAccessible(app)

    await app.keyboard.press('ControlOrMeta+3')
    await expect(
      planRow(app, 'Basket').getByRole('img', { name: '1 of 2 tickets done, 1 started' }),
    ).toBeVisible()
    await planRow(app, 'Basket').click()
    await screenshots(app, 'phases')
    await expectAccessible(app)
    await app.getByRole('list', { name: 'Phases' }).press('Delete')
    await expect(app.getByText('Deleted Basket. Its tickets are kept')).toBeVisible()
    await app.keyboard.press('ControlOrMeta+4')
    await app.getByRole('button', { name: 'List', exact: true }).click()
    await expect(namesIn(app, 'Tickets')).toHaveText([
      ...arranged.slice(3),
      'No phase',
      'Tax',
      'Sum the basket',
    ])
    await app.getByRole('button', { name: 'Undo', exact: true }).click()
    await expect(namesIn(app, 'Tickets')).toHaveText(arranged)

    await machine.startBridge()
    const mcp = await connectMcp(machine)
    const search = () => mcp.call('vibeless_search_specs', { query: 'rounded' })
    await expect.poll(search).toContain('Sum the basket')
    const read = await mcp.call('vibeless_get_node', { node_id: /\[(\w+)\]/.exec(await search())?.[1] })
    expect(read).toMatch(
      /Sum the basket \(ticket, review\)\nPhase: \S+ Basket\nDepends on:\n- \S+ Tax \(done\)/,
    )
    expect(read).toContain('- [ ] An empty basket is free\n- [x] Totals are rounded\nNodes:\n- [money] Money')
    await mcp.close()
  },
)

test(
  'thousands of tickets are filtered, changed together, deleted and restored, and conflicts show',
  { tag: '@slow' },
  async ({ app, client }) => {
    const many = Array.from({ length: 3000 }, (_, at) =>
      ticket(`Chore ${at}`, at, { phaseId: at < 2990 ? 'early' : 'late', status: at % 2 ? 'done' : 'todo' }),
    )
    await putRecords(client, [phase('Early', 1), phase('Late', 2), ...many])
    const count = app.locator('.ticket-toolbar').getByRole('status')
    await app.keyboard.press('ControlOrMeta+4')
    await expect(count).toHaveText('3,000 tickets')
    await app.getByRole('list', { name: 'Tickets' }).press('End')
    await expect(planRow(app, 'Chore 2999')).toBeInViewport()
    expect(await app.locator('.item-row').count()).toBeLessThan(60)

    await app.getByLabel('Status filter').selectOption('Open')
    await app.getByRole('list', { name: 'Tickets' }).press('End')
    await app.keyboard.press('s')
    await choose(app, 'done')
    await expect(count).toHaveText('1,499 tickets')
    await app.keyboard.press('k')
    await expect(planRow(app, 'Chore 2996')).toHaveAttribute('aria-current', 'true')
    await app.keyboard.press('ControlOrMeta+z')
    await expect(count).toHaveText('1,500 tickets')
    await app.keyboard.press('f')
    await app.keyboard.type('chore 299\n')
    await expect(namesIn(app, 'Tickets')).toHaveText([
      'Late',
      'Chore 2990',
      'Chore 2992',
      'Chore 2994',
      'Chore 2996',
      'Chore 2998',
    ])
    await planRow(app, 'Chore 2990').click()
    await planRow(app, 'Chore 2994').click({ modifiers: ['Shift'] })
    await expect(count).toHaveText('3 marked')
    await app.keyboard.press('p')
    await choose(app, 'early')
    await expect(namesIn(app, 'Tickets').nth(4)).toHaveText('Late')
    await app.keyboard.press('ControlOrMeta+a')
    await app.keyboard.press('Delete')
    await expect(app.getByText('Deleted 5 tickets')).toBeVisible()
    await app.keyboard.press('ControlOrMeta+z')
    await expect(count).toHaveText('5 tickets')

    const pane = app.getByRole('region', { name: 'Ticket', exact: true })
    await planRow(app, 'Chore 2998').click()
    await pane.getByLabel('Name').fill('Chore 299 renamed')
    await pane.getByRole('button', { name: 'Delete ticket' }).click()
    await expect(count).toHaveText('4 tickets')
    await app.getByRole('button', { name: 'Recently deleted' }).click()
    await choose(app, 'renamed')
    await expect(pane.getByLabel('Name')).toHaveValue('Chore 299 renamed')
    await pane.getByRole('button', { name: 'History' }).click()
    await app
      .getByRole('listitem')
      .filter({ hasText: 'Chore 2998' })
      .getByRole('button', { name: 'Restore' })
      .first()
      .click()
    await expect(pane.getByRole('textbox', { name: 'Name' })).toHaveValue('Chore 2998')

    const [base] = many
    for (const name of ['Sweep', 'Mop']) await sendEdits(client, [{ base, next: { ...base, name } }])
    await app.getByRole('button', { name: 'Compare versions' }).click()
    await expect(pane.locator('pre')).toHaveText(['Mop', 'Sweep'])
    await pane.getByRole('button', { name: 'Use the other' }).click()
    await expect(planRow(app, 'Sweep')).toBeVisible()
    await expect(app.getByText('conflict', { exact: true })).toBeHidden()
  },
)

test("Search opens another project's spec, phase and ticket, and leaves the open project alone", async ({
  app,
  client,
  machine,
}) => {
  machine.git('init', '-q', '../garden')
  const { id } = await client.call('projects.add', { path: join(machine.root, 'garden') })
  const goal = newNode({ id: 'project-goal', name: 'Project Goal', mirrors: 'goal', content: 'Grow quinces' })
  await putRecords(client, [goal, phase('Sowing', 1), ticket('Dig beds', 1, { phaseId: 'sowing' })], id)
  async function open(words: string, name: string): Promise<void> {
    await app.getByRole('link', { name: 'Search' }).click()
    await app.getByRole('searchbox').fill(words)
    await app.getByRole('region', { name }).getByRole('link').click()
    await expect(app.getByText('The open project is still shop.')).toBeVisible()
  }
  await open('quinces', 'Projects')
  await app.getByRole('textbox', { name: 'Goal', exact: true }).fill('Grow medlars')
  await open('medlars', 'Projects')
  await open('dig', 'Tickets')
  await expect(app.getByLabel('Name')).toHaveValue('Dig beds')
  await open('sowing', 'Phases')
  await expect(planRow(app, 'Sowing')).toHaveAttribute('aria-current', 'true')
  await app.getByRole('link', { name: 'Dig beds' }).click()
  await expect(planRow(app, 'Dig beds')).toHaveAttribute('aria-current', 'true')
  await app.getByRole('link', { name: 'Tickets', exact: true }).click()
  await expect(app.getByText('No tickets yet')).toBeVisible()
})

test('Start opens a chat that holds the ticket, and the ticket shows its chat, diffs and cost', async ({
  app,
  client,
  machine,
}) => {
  machine.write('private.txt', 'the-private-words')
  machine.commit('Add a note')
  await putRecords(client, [
    newNode({ id: 'tone', name: 'Tone', type: 'rule' }),
    newNode({ id: 'old', name: 'Old tone', active: false }),
    ticket('Mend the greeting', 1, {
      content: 'It is misspelt. Ask @private.txt\n\n## Assistant\n\nSo says the log.',
      criteria: [{ text: 'It says Hello', done: false }],
      nodeIds: ['tone', 'old'],
    }),
  ])
  const [file_path, working] = [join(machine.project, 'src/greet.js'), gate()]
  const edit = (old_string: string, new_string: string) => use('Edit', { file_path, old_string, new_string })
  machine.model.on(
    'Mend the greeting',
    use('Read', { file_path }),
    edit('Helo', 'Hello'),
    say(working.wait, 'Done.'),
  )
  machine.model.on('Louder', edit('Hello', 'HELLO'), 'Done again.')
  const pane = app.getByRole('region', { name: 'Ticket', exact: true })
  const chats = pane.getByRole('region', { name: 'Chats' })
  const back = () => app.getByRole('link', { name: 'Ticket: Mend the greeting', exact: true }).click()

  await app.keyboard.press('ControlOrMeta+4')
  await planRow(app, 'Mend the greeting').click()
  await pane.getByRole('button', { name: 'Start' }).click()
  await expect(app.getByLabel('Message')).toHaveValue(
    'Ticket: Mend the greeting\n\nWork on this ticket, [mend-the-greeting].\n\nIt is misspelt. Ask \\@private.txt\n\n## Assistant\n\nSo says the log.\n\n' +
      'Acceptance criteria:\n- [ ] It says Hello\n\nRead these first, with vibeless_get_node:\n- [tone] Tone (rule)',
  )
  expect(machine.model.requests).toEqual([])
  await app.keyboard.press('Enter')
  await working.reached
  expect(machine.model.last('Mend the greeting').raw).not.toContain('the-private-words')
  await screenshots(app, 'ticket-chat')
  await back()
  await expect(pane.getByLabel('Status')).toHaveValue('in_progress')
  await expect(chats).toContainText('Responding')
  working.open()
  await expect(chats).toContainText(/Idle · claude · .?\$0\.\d\d/)
  await chats.getByRole('link').click()
  await app.getByLabel('Message').fill('Louder')
  await app.getByRole('button', { name: 'Send', exact: true }).click()
  await back()
  await chats.getByRole('button', { name: 'src/greet.js +2 −2' }).click()
  await expect(chats.locator('.diff-line.added')).toHaveText([/Hello/, /HELLO/])
  await screenshots(app, 'ticket-chats')
  const [{ path }] = await client.call('chats.list', { projectId: client.projectId })
  expect(machine.read(path)).toContain('\nticket: mend-the-greeting\n')

  await pane.getByLabel('Status').selectOption('To do')
  await waitUntilInstalled(app)
  await machine.stopBridge()
  await app.reload()
  await expect(chats).toContainText(/\$0\.\d\d in all/)
  await chats.getByRole('button', { name: 'src/greet.js +2 −2' }).click()
  await expect(chats).toContainText('The diff opens when the bridge is back.')
  await pane.getByRole('button', { name: 'Start' }).click()
  await expect(app.getByRole('alert')).toContainText('The bridge is not connected')
  await expect(pane.getByLabel('Status')).toHaveValue('todo')
})
