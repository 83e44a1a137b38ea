import { nodeRow } from '../support/context-editor'
import { expect, test } from '../support/fixtures'
import { newMapping, newNode, putRecords } from '../support/map-records'
import { connectMcp } from '../support/mcp-client'
import { screenshots } from '../support/screenshots'

test('edges follow the code, wait for a decision when it changes, and reach agents with the bridge closed', async ({
  app,
  client,
  machine,
}) => {
  machine.write('api/orders.py', 'from db import pool\nimport mail\ndef list_orders(): pass')
  machine.write('api/admin.py', 'from api import orders\nimport cache')
  for (const path of ['db/pool.py', 'mail.py', 'cache.py']) machine.write(path, 'class Client: pass')
  const mapped = { Orders: 'api/**', Storage: 'db/**', Mailing: 'mail.py', Caching: 'cache.py' }
  const nodes = Object.keys(mapped).map((name) => newNode({ name, content: 'Text', scopeLevel: 'feature' }))
  await putRecords(client, [...nodes, ...nodes.map(({ id, name }) => newMapping(id, mapped[name]))])

  await app.getByRole('link', { name: 'Context Editor' }).click()
  await nodeRow(app, 'Orders').getByText('Orders', { exact: true }).click()
  const edges = app.getByRole('region', { name: 'Edges', exact: true }).locator('.edge-list > li')
  const pending = app.getByRole('region', { name: 'Pending edge removals' }).getByRole('listitem')
  await expect(edges).toHaveText([/auto 70%/, /auto 70%/, /auto 70%/])

  await app.getByRole('button', { name: 'Remove edge to Storage' }).click()
  await expect(edges).toHaveCount(2)
  await app.getByRole('button', { name: 'Re-derive' }).click()
  await expect(app.getByText('1 added, 2 refreshed, 0 proposed for removal')).toBeVisible()
  await expect(edges).toHaveCount(3)

  machine.write('api/orders.py', 'from db import pool\ndef list_orders(): pass')
  machine.write('api/admin.py', 'from api import orders')
  await expect(pending).toHaveCount(2)
  await screenshots(app, 'automatic-edges')

  await machine.stopBridge()
  await pending.filter({ hasText: 'Mailing' }).getByRole('button', { name: 'Accept' }).click()
  await pending.filter({ hasText: 'Caching' }).getByRole('button', { name: 'Reject' }).click()
  await expect(pending).toHaveCount(0)
  await machine.startBridge()
  await expect(app.getByText('Connected', { exact: true })).toBeAttached()
  await app.getByRole('button', { name: 'Re-derive' }).click()
  await expect(app.getByText('0 added, 1 refreshed, 0 proposed for removal')).toBeVisible()
  await expect(edges).toHaveText([/Caching$/, /Storage.*auto 70%/])

  await machine.stopBridge()
  machine.write('api/admin.py', 'class Dashboard: pass')
  const mcp = await connectMcp(machine)
  const neighbors = await mcp.call('vibeless_spec_neighbors', { node_id: nodes[0].id })
  const intent = await mcp.call('vibeless_declare_intent', { description: 'change orders' })
  await mcp.close()
  expect(neighbors).toMatch(/this depends_on .*Storage.* \(auto 70%\)/)
  expect(neighbors).not.toContain('Mailing')
  expect(neighbors).toMatch(/api\/orders.py: list_orders\(\)\n.*api\/admin.py: Dashboard/)
  const [, suggested] = intent.split('Suggested starting points')
  expect(suggested).toContain('Storage')
  expect(suggested).toContain('db/pool.py: Client')
})
