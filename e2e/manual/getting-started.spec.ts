import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '../support/fixtures'
import { packTarball, publishSource } from '../support/installing'
import { test } from './walk-through'

test('Getting started, from a packed tarball', async ({ machine, walkThrough }) => {
  await walkThrough({ tarball: await packTarball(machine) })
  expect(readdirSync(join(machine.root, 'global/lib/node_modules/vibeward'))).not.toContain('node_modules')
})

test('Getting started, from a git URL', { tag: '@slow' }, async ({ machine, walkThrough }) => {
  test.setTimeout(600_000)
  await walkThrough({ clone: publishSource(machine) })
  expect(readdirSync(join(machine.root, 'global/lib/node_modules/vibeward'))).not.toContain('node_modules')
})
