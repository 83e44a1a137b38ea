import { linkSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expectAccessible } from '../support/accessibility'
import { expect, test } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { newMapping, newNode, putRecords } from '../support/map-records'
import { screenshots } from '../support/screenshots'
import { waitUntilInstalled } from '../support/service-worker'

function writeShop(machine: Machine): void {
  machine.write('tsconfig.json', '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }')
  machine.write(
    'src/api/orders.ts',
    `import { z } from 'zod'\nimport { Pool } from '@/db/pool'\nexport function listOrders() {}`,
  )
  machine.write('src/db/pool.ts', 'export class Pool {\n  close() {}\n}')
  machine.write('src/db/<b>#1 é.ts', '')
  machine.write('tools/report.py', 'def main(): pass')
}

const routes = newNode({ name: 'Order routes', scopeLevel: 'feature' })
const storage = newNode({ name: 'Storage rules', type: 'rule', scopeLevel: 'domain' })
const shopMap = [
  routes,
  storage,
  newNode({ name: 'House style', type: 'rule' }),
  newMapping(routes.id, 'src/api/**'),
  newMapping(storage.id, 'src/db/*.ts'),
]

test('the graph is explored by keyboard, says what governs a path, follows edits and stays for offline', async ({
  app,
  client,
  machine,
}) => {
  writeShop(machine)
  await putRecords(client, shopMap)
  const graph = app.getByRole('region', { name: 'Code graph' })
  const details = app.getByRole('complementary', { name: 'Details' })
  const section = (name: string) => details.getByRole('region', { name, exact: true })

  await app.keyboard.press('ControlOrMeta+7')
  await expect(details).toContainText('6 files, 50% covered')
  await expect(section('No node covers').getByRole('link')).toHaveText([
    /src\/greet.js/,
    /tools\/1 file/,
    /tsconfig/,
  ])
  await graph.getByRole('link', { name: /^src 4 files/ }).press('Enter')
  await expect(graph.getByRole('link', { name: /^api/ })).toBeFocused()
  await app.keyboard.press('ArrowDown')
  await expect(graph.getByRole('link', { name: /^db 2 files Storage rules/ })).toBeFocused()
  await screenshots(app, 'topology')
  await expectAccessible(app)
  await app.keyboard.press('Enter')
  await expect(section('Imported by')).toContainText('src/api/1 import')
  await graph.getByRole('link', { name: '<b>#1 é.ts' }).click()
  await expect(details.getByRole('heading', { name: 'src/db/<b>#1 é.ts' })).toBeVisible()
  await app.keyboard.press('Backspace')
  await expect(app).toHaveURL(/path=src\/$/)

  await app.keyboard.press('/')
  await app.keyboard.type('api ord')
  await app.keyboard.press('Enter')
  await expect(section('Governed by')).toContainText(/Order routes.*Matches src\/api\/\*\*/)
  await expect(section('Project-wide')).toContainText('House style')
  await expect(section('Symbols')).toContainText('listOrders')
  await expect(section('Imports')).toContainText('src/db/pool.tsline 2')
  await expect(section('Imports from outside the project')).toContainText('zod')
  await screenshots(app, 'topology-file')

  machine.write('src/api/orders.ts', `import '../greet.js'\nexport const cancelOrder = () => {}`)
  await expect(section('Symbols')).toContainText('cancelOrder')
  await expect(section('Imports').getByRole('link')).toHaveText([/src\/greet.js/])
  rmSync(join(machine.project, 'src/greet.js'))
  await expect(section('Imports from outside the project')).toContainText('../greet.jsnot found')

  await app.goto(`${machine.origin}/topology/${storage.id}?path=${machine.project}/src/db/planned.ts`)
  await expect(details).toContainText('does not exist yet')
  await expect(section('Governed by')).toContainText('Storage rules')
  await expect(graph).toContainText('Storage rules is mapped to 2 files')
  await app.getByRole('button', { name: 'List', exact: true }).click()
  await graph.getByRole('link', { name: /^pool.ts/ }).click()
  await expect(section('Symbols')).toContainText('Pool.close')
  await expectAccessible(app)

  await waitUntilInstalled(app)
  await machine.stopBridge()
  await app.reload()
  await expect(graph.getByRole('link', { name: /^pool.ts/ })).toBeVisible()
  await expect(section('Symbols')).toContainText('Pool.close')
})

test('reading a large repository shows progress, and goes on after a cancel', async ({
  page: app,
  machine,
}) => {
  // So much that the read cannot end, and take Cancel away, before the click.
  const code = Array.from(
    { length: 10_000 },
    (_, at) => `export const f${at} = (a) => [a, { b: a * ${at} }]`,
  ).join('\n')
  const file = (at: number) => join(machine.project, `lib/m${at}.js`)
  machine.write(file(0), code)
  for (let at = 1; at < 400; at++) linkSync(file(0), file(at))
  // Only now: late news of these files would have the app ask again after the cancel.
  await machine.vibeward('trust')
  await app.goto(await machine.startBridge())
  await app.getByRole('link', { name: 'Topology' }).click()
  await expect(app.getByRole('progressbar', { name: /Reading code: \d+ of 401 files/ })).toBeVisible()
  await app.getByRole('button', { name: 'Cancel' }).click()
  await expect(app.getByText('Cancelled. What was read so far is kept.')).toBeVisible()
  await expect(app.getByRole('progressbar')).toBeHidden()

  for (let at = 1; at < 400; at++) rmSync(file(at))
  await app.getByRole('button', { name: 'Read the code' }).click()
  await expect(app.getByRole('complementary', { name: 'Details' })).toContainText('2 files')
})
