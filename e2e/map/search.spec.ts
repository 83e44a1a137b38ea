import type { Page } from '@playwright/test'
import { specEdits, specOf } from '#core/map/project-spec'
import { expectAccessible } from '../support/accessibility'
import { nodeRow } from '../support/context-editor'
import { expect, test } from '../support/fixtures'
import { newNode, putRecords, sendEdits } from '../support/map-records'
import { screenshots } from '../support/screenshots'

/** Runs one request on a table of the app's database, behind the app's back. */
function inTable(page: Page, table: string, method: 'get' | 'put', argument: unknown): Promise<any> {
  return page.evaluate(
    async ([name, call, value]: any) => {
      const done = (request: IDBRequest) =>
        new Promise<any>((resolve) => (request.onsuccess = () => resolve(request.result)))
      const database = await done(indexedDB.open('vibeward'))
      const result = await done(database.transaction(name, 'readwrite').objectStore(name)[call](value))
      database.close()
      return name === 'caches' ? result !== undefined : result
    },
    [table, method, argument],
  )
}

test('Search covers every project and kind, follows edits, and opens what it finds', async ({
  app,
  client,
  machine,
}) => {
  const { projectId } = client
  machine.git('init', '-q', `${machine.root}/blog`)
  const blog = await client.call('projects.add', { path: `${machine.root}/blog` })
  const work = { updatedAt: Date.now(), order: 1 }
  const refunds = newNode({
    id: 'refunds',
    name: 'Refunds',
    content: 'We run an <b>invoice</b> check before any refund.',
  })
  await sendEdits(client, specEdits([], { ...specOf([]), goal: 'Send every invoice on time' }))
  await putRecords(client, [
    refunds,
    {
      ...work,
      kind: 'phase',
      id: 'billing',
      name: 'Billing',
      content: 'Invoices and taxes',
      status: 'active',
    },
    {
      ...work,
      kind: 'ticket',
      id: 'pdf',
      name: 'PDF export',
      content: '',
      status: 'todo',
      nodeIds: [],
      criteria: [{ text: 'An invoice fits one page', done: false }],
    },
    ...Array.from({ length: 25 }, (_, at) => newNode({ name: `Filler ${at}`, content: 'padding' })),
  ])
  await putRecords(
    client,
    [newNode({ id: 'posts', name: 'Posts', content: 'No invoice, only quokkas', active: false })],
    blog.id,
  )
  await inTable(app, 'chatTexts', 'put', {
    id: 'a chat',
    projectId,
    name: 'Rounding',
    content: 'Why is the invoice a cent off?',
    version: '1',
  })

  await app.keyboard.press('ControlOrMeta+/')
  await expect(app.getByRole('navigation', { name: 'Screens' }).getByRole('link').last()).toHaveText(/Search/)
  const box = app.getByRole('searchbox')
  const results = app.getByRole('main').getByRole('link')
  await expect(box).toBeFocused()
  await app.keyboard.type('i')
  await expect(app.getByText('Type at least 2 characters')).toBeVisible()
  await app.keyboard.type('nvoi')
  await expect(results).toHaveCount(7)
  const opens = {
    Projects: `/spec/${projectId}`,
    Phases: '/phases/billing',
    Tickets: '/tickets/pdf',
    Chats: '/chats/a%20chat?find=invoice&near=Why+is+the+invoice+a+cent+off%3F',
  }
  for (const [name, path] of Object.entries(opens)) {
    await expect(app.getByRole('region', { name }).getByRole('link')).toHaveAttribute('href', path)
  }
  await expect(results.filter({ hasText: 'Refunds' })).toContainText('<b>invoice</b>')
  await screenshots(app, 'search')
  await expectAccessible(app)
  await app.getByRole('button', { name: 'Tickets' }).click()
  await expect(results).toHaveText([/PDF export/])
  await app.getByRole('button', { name: 'All', exact: true }).click()

  await box.fill('padding')
  await expect(results).toHaveCount(20)
  await box.fill('running refund quokka')
  await expect(results).toHaveText([/Refunds/, /Posts\s*switched off\s*blog/])
  await expect(results.first().locator('mark')).toHaveText(['run', 'refund'])
  await box.press('ArrowDown')
  await box.press('Enter')
  await expect(nodeRow(app, 'Posts')).toHaveAttribute('aria-current', 'true')
  await expect(app.getByRole('button', { name: 'Switch project: shop' })).toBeVisible()
  await screenshots(app, 'other-project')

  await app.keyboard.press('ControlOrMeta+k')
  await expect(results).toHaveCount(2)
  await box.press('Escape')
  await app.keyboard.press('ControlOrMeta+k')
  await expect(box).toBeFocused()
  await sendEdits(client, [{ base: refunds }])
  await expect(results).toHaveText([/Posts/])

  // A row changed without a new stamp is found by its old words only if the saved index is what answers.
  await expect.poll(() => inTable(app, 'caches', 'get', 'search')).toBe(true)
  const row = await inTable(app, 'mapRows', 'get', [blog.id, 'posts'])
  await inTable(app, 'mapRows', 'put', { ...row, record: { ...row.record, content: 'Swapped' } })
  await app.reload()
  await expect(results).toHaveText([/Posts.*Swapped/])
  await client.call('projects.forget', { id: blog.id })
  await expect(app.getByText('Nothing matches')).toBeVisible()
})
