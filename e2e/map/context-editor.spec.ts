import { specEdits, specOf } from '#core/map/project-spec'
import { expectAccessible } from '../support/accessibility'
import { addNode, editNode, nodeRow } from '../support/context-editor'
import { expect, test } from '../support/fixtures'
import { newMapping, newNode, putRecords, sendEdits } from '../support/map-records'
import { screenshots } from '../support/screenshots'

test(
  'nodes are written, filtered, switched, deleted and brought back',
  { tag: '@slow' },
  async ({ app, client }) => {
    await app.keyboard.press('ControlOrMeta+6')
    await expect(app.getByText('The spec map is empty')).toBeVisible()
    await screenshots(app, 'context-empty')

    await app.keyboard.press('n')
    await app.getByLabel('Content').fill('\n# Tokens\n\nNever **log** them.')
    await app.getByRole('button', { name: 'Create Node' }).click()
    await expect(app.getByRole('alert')).toHaveText('A name is required.')
    await app.getByLabel('Name', { exact: true }).fill('Token rules')
    await app.getByLabel('Type', { exact: true }).selectOption('rule')
    await expect(app.getByText("A rule reaches your agent's context")).toBeVisible()
    await app.getByLabel('Scope Level').selectOption('Domain')
    await app.getByLabel('Scope Name').fill('auth')
    await app.keyboard.press('Escape')
    await app.reload()
    await app.getByRole('button', { name: 'Add Node' }).click()
    await expect(app.getByLabel('Content')).toContainText('Never **log** them.')
    for (const key of ['ControlOrMeta+/', 'ControlOrMeta+k', 'ControlOrMeta+2'])
      await app.getByLabel('Content').press(key)
    await expect(app.getByLabel('Content')).not.toContainText('<!--')
    await screenshots(app, 'node-sheet')
    await expectAccessible(app)
    await app.getByRole('button', { name: 'Preview' }).click()
    await expect(app.getByRole('dialog').locator('strong')).toHaveText('log')
    await app.keyboard.press('ControlOrMeta+Enter')
    await expect(nodeRow(app, 'Token rules')).toHaveText(/Token rules\s*rule\s*auth\s*# Tokens/)

    await addNode(app, 'Checkout', 'First draft')
    const headings = app.getByRole('list', { name: 'Nodes' }).getByRole('heading')
    await expect(headings).toHaveText(['Project 1', 'Domain 1'])
    await app.getByLabel('Type filter').selectOption('rule')
    await expect(headings).toHaveText(['Domain 1'])
    await app.getByLabel('Type filter').selectOption('All types')
    await app.getByLabel('Filter nodes').fill('check')
    await expect(headings).toHaveText(['Project 1'])
    await app.keyboard.press('ControlOrMeta+8')
    await expect(app).toHaveURL(/context/)
    await app.getByLabel('Filter nodes').clear()

    await editNode(app, 'Checkout', 'Second draft')
    await app.getByRole('button', { name: 'Edit Checkout' }).click()
    await app.getByRole('button', { name: 'History' }).click()
    await expect(app.getByRole('list', { name: 'Earlier versions' })).toContainText('First draft')
    await screenshots(app, 'node-history')
    await app.getByRole('button', { name: 'Restore' }).click()
    await expect(nodeRow(app, 'Checkout')).toContainText('First draft')
    await app.keyboard.press('ControlOrMeta+z')
    await expect(nodeRow(app, 'Checkout')).toContainText('Second draft')

    await app.getByRole('button', { name: 'Delete Checkout' }).click()
    await expect(headings).toHaveText(['Domain 1'])
    await app.getByRole('button', { name: 'Undo', exact: true }).click()
    await expect(nodeRow(app, 'Checkout')).toBeVisible()

    await app.getByRole('list', { name: 'Nodes' }).press('End')
    await expect(nodeRow(app, 'Token rules')).toHaveAttribute('aria-current', 'true')
    await app.keyboard.press('Space')
    await expect(app.getByRole('switch', { name: 'Token rules' })).not.toBeChecked()
    await app.keyboard.press('Delete')
    await expect(headings).toHaveText(['Project 1'])
    await app.reload()
    await app.getByRole('button', { name: 'Recently deleted' }).click()
    await app.getByRole('option', { name: /Token rules.*Tokens/ }).click()
    await expect(nodeRow(app, 'Token rules')).toBeVisible()

    await sendEdits(client, specEdits([], { ...specOf([]), goal: 'Sell tea' }))
    await app.getByRole('switch', { name: 'Project Goal' }).click()
    await expect(app.getByRole('switch', { name: 'Project Goal' })).not.toBeChecked()
    await editNode(app, 'Project Goal', 'Sell coffee')
    await expect(app.getByRole('switch', { name: 'Project Goal' })).toBeChecked()
  },
)

test('edges, file mappings and scope suggestions', { tag: '@slow' }, async ({ app, client, machine }) => {
  machine.write('src/auth/login.ts', '')
  await putRecords(client, [
    newNode({
      id: 'login',
      name: 'Login flow',
      content: 'People sign in with a one-time link sent by mail.',
    }),
    newNode({
      id: 'tokens',
      name: 'Token rules',
      type: 'rule',
      scopeLevel: 'domain',
      scopeName: 'auth',
      content: 'Never log a token.',
    }),
    newNode({ id: 'style', name: 'Code style', type: 'standard', content: '# Style' }),
    newNode({ id: 'style2', name: 'Code style', type: 'standard', active: false }),
    newMapping('style', '**/*.ts'),
  ])
  await app.keyboard.press('ControlOrMeta+6')
  const edges = app.getByRole('region', { name: 'Edges' })
  await expect(edges).toContainText('Select a node')
  await nodeRow(app, 'Login flow').click()
  await expect(app).toHaveURL(/\/context\/login$/)

  const target = app.getByLabel('Target node ID')
  await target.pressSequentially('tok')
  await target.press('Enter')
  await target.press('Enter')
  await expect(target).toHaveValue('')
  for (const [typed, problem] of [
    ['code style', /Several nodes/],
    ['login', /two different/],
    ['nope', /No node has/],
  ] as const) {
    await target.fill(typed)
    await app.getByRole('button', { name: 'Add edge' }).click()
    await expect(edges.getByRole('alert')).toHaveText(problem)
  }
  await target.fill('style')
  await app.getByLabel('Relationship').selectOption('related_to')
  await app.getByRole('button', { name: 'Add edge' }).click()
  await expect(edges.getByRole('listitem')).toHaveText([
    /depends_on →\s*Token rules/,
    /related_to →\s*Code style/,
  ])

  const mappings = app.getByRole('region', { name: 'File Mappings' })
  await app.getByLabel('Glob pattern').fill('src\\auth\\*.ts')
  await app.keyboard.press('Enter')
  await expect(mappings.getByRole('alert')).toContainText('Separate folders with /')
  await app.getByLabel('Glob pattern').fill('src/oauth/')
  await expect(mappings).toContainText('No file matches')
  await app.getByLabel('Glob pattern').fill('src/auth/**/*.ts')
  await expect(mappings).toContainText('1 file matches: src/auth/login.ts')
  await app.keyboard.press('Enter')
  await expect(mappings.getByRole('listitem')).toHaveText([
    /src\/auth.*Login flow/,
    /\*\*\/\*\.ts\s*Code style/,
  ])

  const suggestions = app.getByRole('region', { name: 'Scope Suggestions' })
  await expect(suggestions.getByRole('listitem')).toHaveText([/Login flow\s*src\/auth\/\*\*\/\*\.ts/])
  await screenshots(app, 'context')
  await expectAccessible(app)
  await app.getByRole('button', { name: 'Dismiss' }).click()
  await expect(suggestions).toBeHidden()
  await app.getByRole('link', { name: 'Settings' }).click()
  await app.getByRole('link', { name: 'Context Editor' }).click()
  await expect(app.getByLabel('Proposed level')).toHaveValue('domain')
  await expect(app.getByLabel('Proposed scope')).toHaveValue('auth')
  await app.getByLabel('Proposed level').selectOption('Feature')
  await app.getByLabel('Proposed scope').fill('sign-in')
  await app.getByRole('button', { name: 'Apply' }).click()
  await expect(nodeRow(app, 'Login flow')).toContainText('sign-in')
  await expect(app.getByRole('heading', { name: 'Feature 1' })).toBeVisible()

  // A node's edges and mappings go with it, and come back with it.
  await nodeRow(app, 'Token rules').click()
  await expect(edges.getByRole('listitem')).toHaveText([/← depends_on\s*Login flow/])
  await app.getByRole('button', { name: 'Delete Login flow' }).click()
  await expect(edges).toContainText('No edges yet')
  await expect(mappings.getByRole('listitem')).toHaveCount(1)
  await app.getByRole('button', { name: 'Undo last change' }).click()
  await app.getByRole('button', { name: 'Remove edge from Login flow' }).click()
  await expect(edges).toContainText('No edges yet')
  await app.getByRole('button', { name: 'Remove mapping **/*.ts' }).click()
  await expect(mappings.getByRole('listitem')).toHaveText([/Login flow/])
})

test('a long list draws only what shows, and an address leads to its node', async ({
  app,
  client,
  machine,
}) => {
  await putRecords(
    client,
    Array.from({ length: 2000 }, (_, at) => newNode({ id: `n${at}`, name: `Node ${1000 + at}` })),
  )
  await app.keyboard.press('ControlOrMeta+6')
  await expect(app.getByRole('heading', { name: 'Project 2,000' })).toBeVisible()
  await app.goto(`${machine.origin}/context/n1500`)
  await expect(nodeRow(app, 'Node 2500')).toBeInViewport()
  expect(await app.getByRole('switch').count()).toBeLessThan(60)
  await app.getByLabel('Select node').focus()
  await app.getByLabel('Select node').selectOption({ label: 'Node 2999' })
})
