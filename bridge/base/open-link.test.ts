import { once } from 'node:events'
import { chmodSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratchTree } from '../../e2e/support/scratch-tree'
import { openLink } from './open-link'

test('for macOS, the link is in no argument', async () => {
  const bin = scratchTree({ osascript: '#!/bin/sh\n{ echo "$# arguments"; cat; } > "$0.got"\n' })
  chmodSync(join(bin, 'osascript'), 0o755)
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`)
  onTestFinished(() => void vi.unstubAllEnvs())
  await once(await openLink('http://127.0.0.1/"#pair=code', 'darwin'), 'exit')
  expect(readFileSync(join(bin, 'osascript.got'), 'utf8')).toBe(
    '0 arguments\nopen location "http://127.0.0.1/%22#pair=code"\n',
  )
})
