import { Machine } from '../support/machine'
import { timed, type Row } from './row'
import { under } from './targets'

/** Every file is code that three drafted checks cover, and one in twenty has to be parsed. */
export async function draftRows(): Promise<Row[]> {
  const machine = await Machine.create()
  try {
    const body = 'export function total(prices: number[]) {\n  return prices.reduce((a, b) => a + b, 0)\n}\n'
    for (let at = 0; at < 10_000; at++)
      machine.write(`src/${at % 100}/${at}.ts`, body.repeat(30) + (at % 20 ? '' : 'console.log(total([]))\n'))
    machine.write('AGENTS.md', '- Never use `console.log` or `as any`.\n- Do not import `lodash`.\n')
    machine.write('package.json', '{"scripts": {"lint": "eslint .", "test": "vitest run"}}')
    const ours: number[] = []
    for (let run = 0; run < 3; run++) ours.push(await timed(() => machine.vibeward('draft')))
    return [{ work: '`vibeward draft`, 10,000 files', baseline: '', ours, theirs: [], target: under(5000) }]
  } finally {
    await machine.dispose()
  }
}
