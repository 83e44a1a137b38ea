import { expect, test } from 'vitest'
import { scratchTree } from '../../../e2e/support/scratch-tree'
import { Sidecar } from './sidecar'

test("a tool's output is stored up to a million characters, and a longer one loses its middle", () => {
  const sidecar = new Sidecar(scratchTree({}))
  const most = 'x'.repeat(1_000_000)
  for (const [index, output] of [most, `${most}y`].entries())
    sidecar.addStep({ id: `call${index}`, turn: 'turn', index, output })
  expect([0, 1].map((index) => sidecar.tool('turn', index)?.output.replace(/x+/g, 'x'))).toEqual([
    'x',
    'x\n(cut here)\nxy',
  ])
})

test('a call is known as held or refused by its words only in a reply that 0.1.0 stored', () => {
  const sidecar = new Sidecar(scratchTree({}))
  sidecar.addTurn({ key: 'old', failedTools: [] })
  sidecar.addTurn({ key: 'new', failedTools: [], stoppedTools: {} })
  const outputs = ['Held for its rules: Auth.', 'Refused by a rule: Logging.', 'Done.']
  const stopsIn = (turn: string) =>
    outputs.map((output, index) => {
      sidecar.addStep({ id: `${turn}${index}`, turn, index, output })
      return sidecar.tool(turn, index)?.stop
    })
  expect(stopsIn('old')).toEqual(['held', 'refused', undefined])
  expect(stopsIn('new')).toEqual([undefined, undefined, undefined])
})
