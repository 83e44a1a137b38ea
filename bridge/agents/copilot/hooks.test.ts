import { execFile } from 'node:child_process'
import { mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { scratchTree } from '../../../e2e/support/scratch-tree'
import { denial, hookPipes } from './hook-pipes'
import { hooksFile } from './hooks'

function runHook(folder: string, input: unknown, timeoutSec?: number) {
  const { exec, args } = hooksFile(folder, timeoutSec).hooks.preToolUse![0]!
  const env = { PATH: process.env.PATH, SHELLOPTS: 'noexec' }
  return new Promise<{ code: unknown; stdout: string }>((resolve) =>
    execFile(exec, args, { env, maxBuffer: 2 ** 24 }, (error, stdout) =>
      resolve({ code: error?.code, stdout }),
    )
      .stdin?.on('error', () => {})
      .end(JSON.stringify(input)),
  )
}

test('each of many hooks gets its own answer, whole, and leaves no file', async () => {
  const folder = join(scratchTree(), "it's $HOME")
  mkdirSync(folder)
  onTestFinished(await hookPipes(folder, async (json) => ({ answer: JSON.parse(json) })))
  const inputs = Array.from({ length: 12 }, (_, at) => ` é\\n%s\n\0${at} `.repeat(3 ** (at % 10)))
  const ends = await Promise.all(inputs.map((input) => runHook(folder, input)))
  expect(ends.map(({ stdout }) => JSON.parse(stdout))).toEqual(
    inputs.map((input) => ({ event: 'preToolUse', input })),
  )
  expect(readdirSync(folder)).toEqual(['calls'])
})

test('the hook denies when the check breaks, and fails when no bridge is there', async () => {
  const folder = scratchTree()
  const stop = await hookPipes(folder, async () => ({ error: 'It broke.' }))
  expect(JSON.parse((await runHook(folder, {})).stdout)).toEqual(denial('It broke.'))
  stop()
  expect(await runHook(folder, {}, 2)).toEqual({ code: 1, stdout: '' })
  expect(await runHook(join(folder, 'gone'), {})).toEqual({ code: 1, stdout: '' })
})
