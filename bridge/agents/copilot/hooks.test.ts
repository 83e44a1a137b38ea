import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { scratchTree } from '../../../e2e/support/scratch-tree'
import { listenPrivately } from '../../base/local-socket'
import { hooksFile } from './hooks'

function runHook(socket: string, timeoutSec?: number) {
  const command = hooksFile(socket, timeoutSec).hooks.preToolUse?.[0]?.bash ?? ''
  return new Promise<{ code: unknown; stderr: string }>((resolve) =>
    execFile('bash', ['-c', command], (error, _, stderr) =>
      resolve({ code: error?.code, stderr }),
    ).stdin?.end('{}'),
  )
}

// Copilot refuses a call whose hook fails, and runs one whose hook times out.
test('the hook fails by itself when no answer comes, or no bridge is there', async () => {
  const socket = join(scratchTree(), "it's")
  expect(await runHook(socket)).toEqual({ code: 1, stderr: 'The hook has lost its bridge.\n' })
  onTestFinished(await listenPrivately(socket, () => {}))
  expect(await runHook(socket, 0.1)).toEqual({ code: 1, stderr: 'Nobody answered in time.\n' })
})
