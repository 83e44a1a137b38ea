import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expectAccessible } from '../support/accessibility'
import { expect, test } from '../support/fixtures'
import { newMapping, newNode, putRecords, sendEdits } from '../support/map-records'
import { screenshots } from '../support/screenshots'
import { waitUntilInstalled } from '../support/service-worker'

test("a teammate's pull and a new file wait in Review, and are decided offline", async ({
  app,
  client,
  machine,
}) => {
  const money = newNode({
    id: 'money',
    name: 'Money',
    type: 'rule',
    content: 'Use cents.\n\nRound last.\n\nName the currency.',
  })
  const old = newNode({ id: 'old', name: 'Old', content: 'Ask first.' })
  await putRecords(client, [money, old, newMapping('money', 'src/**')])
  await app.keyboard.press('ControlOrMeta+5')
  await expect(app.getByText('Nothing to review')).toBeVisible()
  await app.getByRole('button', { name: 'Export map' }).click()
  await expect(app.getByText('Exported to spec-map/: 2 written.')).toBeVisible()
  machine.commit('Share the map')

  const theirs = join(machine.root, 'theirs')
  const file = 'spec-map/nodes/money.md'
  machine.git('clone', '-q', '.', theirs)
  machine.write(
    join(theirs, file),
    machine.read(file).replace('Round last', 'Round <b>half up</b>').replace('src/**', 'lib/**'),
  )
  machine.write(join(theirs, 'docs/returns.md'), '# Returns\n\nThirty days.')
  machine.git('-C', theirs, 'rm', '-q', 'spec-map/nodes/old.md')
  machine.git('-C', theirs, 'add', '-A')
  machine.git('-C', theirs, 'commit', '-qm', 'Change the rules')
  await sendEdits(client, [
    { base: money, next: { ...money, content: money.content.replace('cents', 'whole cents') } },
  ])
  // Git moves the branch after it writes the files. A proposal shown in between would be "Not committed yet".
  await app.keyboard.press('ControlOrMeta+6')
  await expect(app.getByText('Nothing to review')).toBeHidden()
  machine.git('pull', '-q', theirs, 'main')

  const count = app.getByRole('link', { name: 'Review', exact: true })
  const proposal = app.getByRole('article', { name: 'Proposal' })
  await expect(count).toContainText('3')
  await app.keyboard.press('ControlOrMeta+5')
  await expect(proposal).toContainText(/Commit [\da-f]{7} by Test, now: Change the rules/)
  const origin = (path: string) => client.call('review.origin', { projectId: client.projectId, path })
  expect(await origin('spec-map/nodes/old.md')).toMatchObject({ subject: 'Change the rules' })
  machine.write('src/new/[a].js', '')
  expect([await origin('src/new/[a].js'), await origin('src/*')]).toEqual(['uncommitted', null])
  await waitUntilInstalled(app)
  await machine.stopBridge()
  await expect(proposal.locator('.added code')).toHaveText(['+files: lib/**', '+Round <b>half up</b>.'])
  await expect(app.getByRole('button', { name: 'Export map' })).toBeDisabled()
  await screenshots(app, 'review')
  await expectAccessible(app)

  await proposal.getByRole('button', { name: 'Accept' }).click()
  await expect(proposal).toContainText('removed from the shared map')
  await app.keyboard.press('j')
  await expect(proposal).toContainText('docs/returns.md')
  await expect(proposal).not.toContainText('Commit')
  await app.keyboard.press('d')
  await expect(app.getByText('Dismissed Returns')).toBeVisible()
  await app.getByRole('button', { name: 'Undo' }).last().click()
  await expect(count).toContainText('2')
  await app.getByRole('button', { name: 'Accept all' }).click()
  await expect(app.getByText('Nothing to review')).toBeVisible()

  await machine.startBridge()
  await app.getByRole('button', { name: 'Export map' }).click()
  await expect
    .poll(() => machine.read(file))
    .toMatch(/- lib\/\*\*\nscope.*Use whole cents\.\n\nRound <b>half up/s)
  await expect
    .poll(() => readdirSync(join(machine.project, 'spec-map/nodes')))
    .toEqual(['money.md', expect.stringMatching(/^returns_/)])
  expect(existsSync(join(machine.project, 'spec-map/decisions'))).toBe(false)
  await expect(app.getByText('Nothing to review')).toBeVisible()
})
