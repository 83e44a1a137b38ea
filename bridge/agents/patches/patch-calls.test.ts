import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { proposedWrite } from '../proposed-write'
import { readPatch } from './patch-calls'

const folder = mkdtempSync(join(tmpdir(), 'vibeward-patch-'))
afterAll(() => rmSync(folder, { recursive: true }))

const line = fc.constantFrom('a', 'b', 'ab', '', ' a', '$&', '@@', '*** End Patch', '😀', '😁')
const steps = fc.array(fc.tuple(fc.constantFrom(' ', '-', '+'), line), { maxLength: 12 })

test("an update's call leads to the text that the patch gives", () => {
  const property = fc.property(steps, fc.constantFrom('\n', '\r\n'), (given, lineEnd) => {
    const side = (without: string, end: string) =>
      given.flatMap(([sign, text]) => (sign === without ? [] : text + end)).join('')
    writeFileSync(join(folder, 'file'), side('+', lineEnd))
    const patch = [
      '*** Begin Patch',
      '*** Update File: file',
      '@@',
      ...given.map((step) => step.join('')),
      '*** End Patch',
    ]
    const { calls, problem } = readPatch(patch.join('\n'), folder)
    expect(problem).toBeUndefined()
    expect(calls.map((call) => proposedWrite(call, folder)?.after)).toEqual([side('-', '\n')])
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('a patch that cannot be worked out still names its files, and says why', () => {
  writeFileSync(join(folder, 'file'), 'a\n')
  expect(readPatch('*** Update File: file\n*** Move to: ../other\n-z\n+y', folder)).toMatchObject({
    calls: [join(folder, 'file'), join(folder, '../other')].map((file_path) => ({ input: { file_path } })),
    problem: expect.stringContaining('not found in file'),
  })
  expect(readPatch('*** Add File: x\n+1\n*** Delete File: ./x', folder).problem).toContain('twice')
  expect(readPatch('Nothing', folder)).toMatchObject({ calls: [], problem: 'The patch names no file.' })
})
