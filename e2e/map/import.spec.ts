import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expectAccessible } from '../support/accessibility'
import { expect, test } from '../support/fixtures'
import { newNode, putRecords } from '../support/map-records'
import { screenshots } from '../support/screenshots'

test('a repository fills the map in one step, and importing again respects what the person wrote', async ({
  app,
  client,
  machine,
}) => {
  const rule = (body: string) =>
    `---\ndescription: How we count\nglobs: *.js, src/billing/\n---\n# Money\n\n${body}\n`
  // From here on, files are news to Review.
  await client.call('review.list', { projectId: client.projectId })
  machine.write('README.md', '# Plant shop\n\nA small shop for plants.')
  machine.write('package.json', '{"devDependencies": {"vitest": "4"}}')
  machine.write('.cursor/rules/money.mdc', rule('Keep amounts in **cents**.'))
  machine.write('.windsurf/rules/money.md', rule('Keep amounts in **cents**.'))
  machine.write('.kiro/specs/cart/requirements.md', '### Requirement 1\n1. Totals are rounded')
  machine.write(
    '.kiro/specs/cart/tasks.md',
    '- [x] 1. Sum the basket\n  - _Requirements: 1.1_\n- [ ] 2. Add tax',
  )
  machine.write('docs/old.md', Buffer.from('café', 'latin1'))
  await putRecords(client, [
    newNode({
      id: 'project-description',
      name: 'Project Description',
      mirrors: 'description',
      content: 'My own words.',
    }),
  ])
  const found = async (query: string) =>
    JSON.parse((await machine.vibeward('search', query, '--json')).stdout).map(
      ({ type, name }) => `${type} ${name}`,
    )

  const dialog = app.getByRole('dialog', { name: 'Import' })
  const preview = dialog.getByRole('article', { name: 'Preview' })
  const open = () => app.getByRole('button', { name: 'Import', exact: true }).click()
  await app.getByRole('link', { name: 'Context Editor' }).click()
  await open()
  await expect(dialog).toContainText('docs/old.md It is not UTF-8 text')
  const category = (name: string) => dialog.getByRole('region', { name })
  await expect(category('Rules').getByRole('listitem')).toHaveText(
    /^Money\*\*\/\*\.js, src\/billing\/\*\*\d+ tokens$/,
  )
  await expect(category('Open work')).toContainText('1 phase, 1 ticket')
  await expect(category('History')).toContainText('1 ticket · not ticked')
  await screenshots(app, 'import-summary')
  await expectAccessible(app)
  await dialog.getByRole('checkbox', { name: 'Select History' }).check()
  await dialog.getByRole('button', { name: 'Look through About the project' }).click()
  await expect(preview).toContainText('-My own words.')
  for (let up = 0; up < 4; up++) await app.keyboard.press('ArrowUp')
  await expect(preview.locator('dd code')).toHaveText([
    '.cursor/rules/money.mdc',
    '.windsurf/rules/money.md',
    '**/*.js',
    'src/billing/**',
  ])
  await screenshots(app, 'import')
  await expectAccessible(app)
  await preview.getByRole('button', { name: 'Approve' }).click()
  await expect(dialog.getByRole('status')).toHaveText(
    '6 of 8 items selected · 1 in the map · 1 would replace your text',
  )
  await dialog.getByRole('button', { name: 'Approve selected' }).click()
  await expect(app.getByText('Imported 6 items. Your own text was kept in 1 other.')).toBeVisible()
  await expect(app.getByText('How we count')).toBeVisible()
  await expect(app.getByText('Node.js, Vitest')).toBeVisible()
  await expect(app.getByText('My own words.')).toBeVisible()
  await expect(app.getByText('src/billing/**')).toBeVisible()
  await expect.poll(() => found('basket')).toEqual(['ticket 1 Sum the basket'])

  machine.write('.cursor/rules/money.mdc', rule('Keep amounts in pennies.'))
  machine.write('.windsurf/rules/money.md', rule('Keep amounts in pennies.'))
  await open()
  await expect(dialog.getByRole('status')).toContainText('1 of 8 items selected · 6 in the map')
  await dialog.getByRole('button', { name: 'Approve all' }).click()
  await expect.poll(() => found('pennies')).toEqual(['node Money'])
  expect(await found('amounts')).toHaveLength(1)
  await expect(app.getByRole('link', { name: 'Review' }).locator('.count')).toHaveText('1')
})

test('a large import shows progress, can be cancelled, and goes on from there', async ({ app, machine }) => {
  for (let at = 0; at < 1000; at++) machine.write(`docs/${at}.md`, `# Page ${at}\n\nWords.`)
  const dialog = app.getByRole('dialog', { name: 'Import' })
  const open = () => app.getByRole('button', { name: 'Import', exact: true }).click()
  await app.getByRole('link', { name: 'Context Editor' }).click()
  await open()
  await expect(dialog.getByRole('status')).toHaveText('1,000 of 1,000 items selected')

  // Another writer holds the tables, so the first batch is still under way when Cancel is pressed.
  await app.evaluate(async () => {
    const request = indexedDB.open('vibeward')
    await new Promise((opened) => request.addEventListener('success', opened))
    const rows = request.result.transaction('mapRows', 'readwrite').objectStore('mapRows')
    const hold = () => (window as any).released || rows.count().addEventListener('success', hold)
    hold()
  })
  await dialog.getByRole('button', { name: 'Approve all' }).click()
  await expect(dialog.getByRole('progressbar', { name: 'Importing' })).toBeVisible()
  await dialog.getByRole('button', { name: 'Cancel' }).click()
  await app.evaluate(() => ((window as any).released = true))
  await expect(app.getByText('Import cancelled.')).toBeVisible()

  await open()
  await expect(dialog.getByRole('status')).toHaveText('750 of 1,000 items selected · 250 in the map')
  await dialog.getByRole('button', { name: 'Approve all' }).click()
  await expect(app.getByText('Imported 750 items.')).toBeVisible()
})

test(
  "a teammate's clone takes the shared map first, and keeps what the team decided",
  { tag: '@slow' },
  async ({ app, client, machine }) => {
    machine.write('.gitignore', '.cursor/\n')
    machine.write('.cursor/rules/money.mdc', '---\nalwaysApply: true\n---\n# Money\nUse cents.')
    machine.write('AGENTS.md', 'Be brief.')
    machine.write('.clinerules/old.md', '# Old\nUse var.')
    const dialog = app.getByRole('dialog', { name: 'Import' })
    const button = (name: string) => app.getByRole('button', { name, exact: true })
    await button('Import rules').click()
    await expect(dialog).toContainText('3 rules · 12 tokens for every file')
    await dialog.getByRole('checkbox', { name: 'Select Old' }).uncheck()
    await expect(dialog).toContainText('3 rules · 2 ticked · 8 tokens for every file')
    await button('Approve selected').click()
    await expect
      .poll(async () => (await client.call('review.export', { projectId: client.projectId })).written)
      .toBe(2)
    machine.commit('Share the map')

    const clone = join(machine.root, 'clone')
    machine.git('clone', '-q', '.', clone)
    await machine.vibeward('trust', clone)
    await machine.stopBridge()
    await app.goto(await machine.startBridge(clone))
    await expect(app.getByText('Your team keeps its map in spec-map/. Take its 2 items')).toBeVisible()
    await screenshots(app, 'first-run-shared')
    await app.getByRole('link', { name: 'Context Editor' }).click()
    await button('Import').click()
    await expect(button('Take the shared map')).toBeFocused()
    await screenshots(app, 'import-shared')
    await app.keyboard.press('Enter')
    await expect(app.getByText('Took 2 items from the shared map.')).toBeVisible()

    await button('Import').click()
    await expect(dialog.getByRole('listitem').filter({ hasText: 'Old' })).toContainText(
      'Not in the shared map',
    )
    await expect(button('Approve all')).toBeDisabled()
    await app.keyboard.press('Escape')

    // Money's file was never here, so only this one is gone.
    rmSync(join(clone, 'AGENTS.md'))
    await app.getByRole('link', { name: 'Review' }).click()
    await expect(app.getByRole('navigation', { name: 'Proposals' }).getByRole('link')).toHaveText([
      /AGENTS\.md.*Source gone/,
    ])
  },
)
