import { rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '../support/fixtures'
import { packTarball } from '../support/installing'
import { waitUntilInstalled } from '../support/service-worker'
import { installFirefox, installNode24 } from '../support/tools'
import { test } from './walk-through'

// This channel drives a stock Firefox over WebDriver BiDi, where Playwright's own is a patched build.
// From 1.65 on, Playwright sends it `emulation.setMediaFeaturesOverride`, which Firefox 157 does not know.
test.use({
  browserName: 'firefox',
  channel: 'moz-firefox',
  launchOptions: [({}, use) => use({ executablePath: installFirefox() }), { scope: 'worker' }],
})

test('Getting started, in Firefox and on Node 24', async ({ machine, page, walkThrough }) => {
  const node = join(machine.root, 'bin/node')
  rmSync(node)
  symlinkSync(installNode24(), node)
  await walkThrough({ tarball: await packTarball(machine) })
  expect(machine.bridgeOutput).toMatch(/^ok +Node\S* +v?24\./m)
  expect(await page.evaluate(() => navigator.userAgent)).toContain('Firefox/')

  await test.step('the rules are found with the bridge closed', async () => {
    await waitUntilInstalled(page)
    await machine.vibeward('stop')
    await page.goto(`${machine.origin}/search`)
    await page.getByRole('searchbox').fill('cents')
    await expect(page.getByRole('link', { name: /^Money is whole cents/ })).toBeVisible()
  })
})
