import { randomBytes } from 'node:crypto'
import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { addNode, editNode, nodeRow } from '../support/context-editor'
import { expect, test } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { newNode, putRecords } from '../support/map-records'
import { connectMcp } from '../support/mcp-client'
import { screenshots } from '../support/screenshots'
import { waitUntilInstalled } from '../support/service-worker'

const found = async (machine: Machine, query: string) =>
  JSON.parse((await machine.vibeward('search', query, '--json')).stdout)

test(
  'a rule is edited and found offline, syncs, and reaches an agent with the browser closed',
  { tag: '@slow' },
  async ({ app, context, machine }) => {
    await app.keyboard.press('ControlOrMeta+6')
    await addNode(app, 'Greetings', 'Always greet by first name.', 'rule')
    await app.getByLabel('Glob pattern').fill('src/**/*.js')
    await app.getByLabel('Select node').selectOption({ label: 'Greetings' })
    await app.getByRole('button', { name: 'Add mapping' }).click()
    await expect(app.getByRole('list', { name: 'Mappings' })).toContainText('src/**/*.js')
    await waitUntilInstalled(app)

    await machine.stopBridge()
    await context.setOffline(true)
    await app.reload()
    await expect(nodeRow(app, 'Greetings')).toContainText('Always greet by first name.')
    await editNode(app, 'Greetings', 'Salutations end with a zebra.')
    await expect(app.getByText('Your edits are saved in this browser')).toBeVisible()
    await app.keyboard.press('ControlOrMeta+k')
    await app.getByRole('searchbox').fill('zebras')
    await expect(app.getByRole('link', { name: 'Greetings' }).locator('mark')).toHaveText('zebra')

    const early = await connectMcp(machine)
    expect(await early.call('vibeless_search_specs', { query: 'zebra' })).toBe('Results: none')
    await context.setOffline(false)
    await machine.startBridge()
    await expect.poll(() => early.call('vibeless_search_specs', { query: 'zebra' })).toContain('Greetings')
    await early.close()

    await app.close()
    await machine.stopBridge('SIGKILL')
    const mcp = await connectMcp(machine, join(machine.project, 'src'))
    const { tools } = await mcp.client.listTools()
    expect(tools).toHaveLength(6)
    const intent = await mcp.call('vibeless_declare_intent', { description: 'change the salutation' })
    const id = /starting points:\n- \[(\S+)\] Greetings \(rule/.exec(intent)?.[1]
    expect(await mcp.call('vibeless_get_node', { node_id: id })).toContain('Salutations end with a zebra.')
    expect(await mcp.call('vibeless_spec_neighbors', { node_id: id })).toContain('Files:\n- src/greet.js')
    await mcp.close()
    expect(await found(machine, 'zebra')).toEqual([
      { type: 'node', id, name: 'Greetings', excerpt: 'Salutations end with a zebra.' },
    ])
    expect(await machine.vibeward('search', 'z')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('at least 2 characters'),
    })

    const outside = await connectMcp(machine, machine.home)
    expect(await outside.call('vibeless_search_specs', { query: 'zebra' })).toContain(
      'in no Vibeward project',
    )
    await outside.close()
  },
)

test(
  'two browsers merge their edits, keep both sides of a conflict, and refill an empty side',
  { tag: '@slow' },
  async ({ app, browser, client, context, machine }) => {
    await putRecords(client, [
      newNode({ name: 'Sessions', content: 'They last a day.\n\nCookies are strict.' }),
      newNode({ name: 'Doomed', content: 'Old' }),
      ...Array.from({ length: 30 }, (_, at) =>
        newNode({ name: `Volume ${at}`, content: 'long '.repeat(20_000) }),
      ),
    ])
    const other = await (await browser.newContext()).newPage()
    await other.goto(await machine.pairingLink())
    const tab = await context.newPage()
    await tab.goto(`${machine.origin}/context`)
    for (const page of [app, other]) {
      await page.getByRole('link', { name: 'Context Editor' }).click()
      await expect(page.getByRole('heading', { name: 'Project 32' })).toBeVisible()
      await waitUntilInstalled(page)
    }

    await machine.stopBridge()
    await editNode(app, 'Sessions', 'They last a week.\n\nCookies are strict.')
    await expect(nodeRow(tab, 'Sessions')).toContainText('a week')
    await tab.getByRole('button', { name: 'Delete Doomed' }).click()
    await tab.close()
    await editNode(other, 'Sessions', 'They last an hour.\n\nCookies are lax.')
    await editNode(other, 'Doomed', 'Still needed')
    await machine.startBridge()

    await expect(nodeRow(app, 'Doomed')).toContainText('Still needed')
    await app.getByRole('button', { name: 'Compare versions' }).click()
    const conflict = app.getByRole('region', { name: 'Conflict' })
    await expect(conflict).toContainText('a week')
    await expect(conflict).toContainText('an hour')
    await screenshots(app, 'conflict')
    const weekIsCurrent = (await app.getByLabel('Content').innerText()).includes('a week')
    await app.getByRole('button', { name: 'Use the other' }).click()
    await expect(app.getByLabel('Content')).toContainText('Cookies are lax.')
    await app.getByRole('button', { name: 'Save Changes' }).click()
    await expect(nodeRow(other, 'Sessions')).toContainText(weekIsCurrent ? 'an hour' : 'a week')
    await expect(other.getByText('conflict', { exact: true })).toBeHidden()
    await other.context().close()

    // The data folder is lost, and the project is added again under a new id.
    await machine.stopBridge()
    rmSync(machine.data, { recursive: true })
    await app.goto(await machine.startBridge())
    await expect.poll(() => found(machine, 'needed')).toMatchObject([{ name: 'Doomed' }])
    await expect.poll(() => found(machine, 'cookies')).toMatchObject([{ name: 'Sessions' }])
  },
)

test('a replica that cannot be written is reported, and the edit waits', async ({ app, client, machine }) => {
  const obstacle = join(machine.data, 'maps', client.projectId, 'map.log.new')
  mkdirSync(obstacle, { recursive: true })
  await app.keyboard.press('ControlOrMeta+6')
  await addNode(app, 'Patient', 'Arrives later')
  await expect(app.getByText(/The map is not syncing. The bridge could not write/)).toBeVisible()
  rmSync(obstacle, { recursive: true })
  await addNode(app, 'Second', 'Arrives too')
  await expect(app.getByText('The map is not syncing')).toBeHidden()
  expect(await found(machine, 'arrives')).toHaveLength(2)
})

test(
  'a full browser and an oversized node are refused by name, and the typed text stays',
  { tag: '@slow' },
  async ({ page: app, context, machine }) => {
    await context.addInitScript(() => {
      navigator.storage.persist = async () => ((window as any).askedToPersist = true)
    })
    // Set before the app first opens its database, since Chromium remembers how much room there was.
    const devTools = await context.newCDPSession(app)
    await devTools.send('Storage.overrideQuotaForOrigin', { origin: machine.origin, quotaSize: 1_000_000 })
    await app.goto(await machine.startBridge())
    await app.getByRole('link', { name: 'Context Editor' }).click()

    await app.getByRole('button', { name: 'Add Node' }).click()
    await app.getByLabel('Name', { exact: true }).fill('Big')
    const paste = async (text: string) => {
      await app.getByLabel('Content').press('ControlOrMeta+a')
      await app.getByLabel('Content').evaluate((editor, pasted) => {
        const clipboardData = new DataTransfer()
        clipboardData.setData('text/plain', pasted)
        editor.dispatchEvent(new ClipboardEvent('paste', { clipboardData }))
      }, text)
    }
    await paste('é line\n'.repeat(700_000))
    await app.getByRole('button', { name: 'Create Node' }).click()
    await expect(app.getByRole('alert')).toHaveText('The content of "Big" is 5.4 MB. The limit is 5 MB.')

    await paste(`Precious\n${randomBytes(1_500_000).toString('base64').replace(/.{76}/g, '$&\n')}`)
    await app.getByRole('button', { name: 'Create Node' }).click()
    await expect(app.getByRole('alert')).toContainText("This browser's storage is full")
    await app.keyboard.press('Escape')
    await devTools.send('Storage.overrideQuotaForOrigin', { origin: machine.origin })
    await app.getByRole('button', { name: 'Add Node' }).click()
    await app.getByRole('button', { name: 'Create Node' }).click()
    await expect(nodeRow(app, 'Big')).toContainText('Precious')
    await expect.poll(() => found(machine, 'precious')).toMatchObject([{ name: 'Big' }])
    expect(await app.evaluate(() => (window as any).askedToPersist)).toBe(true)
  },
)

test('data of a newer version is refused on the page itself, in an open window and after a reload', async ({
  app,
}) => {
  await app.keyboard.press('ControlOrMeta+6')
  await expect(app.getByText('The spec map is empty')).toBeVisible()
  await app.evaluate(
    () => void (indexedDB.open('vibeward', 990).onsuccess = ({ target }: any) => target.result.close()),
  )
  for (const reloaded of [false, true]) {
    if (reloaded) await app.reload()
    await expect(app.getByRole('main').getByRole('alert')).toContainText('newer Vibeward (format 99')
    await expect(app.getByRole('button', { name: 'Add Node' })).toBeHidden()
  }
  await screenshots(app, 'newer-data')
})
