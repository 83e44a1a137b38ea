import { join } from 'node:path'
import type { Machine } from '../support/machine'
import { use } from '../support/script'

// The project in Getting started, and what the model does in it.

export const totalFile = 'src/billing/total.js'
export const moneyRule = 'Amounts are whole cents. Round down, once, on the whole order.'

const files = {
  'AGENTS.md': '# Shop\n\n- Never use `console.log`.\n- Never run `git push --force`.\n',
  '.cursor/rules/money.mdc': `---\nglobs: src/billing/**\n---\n# Money is whole cents\n\n${moneyRule}\n`,
  'package.json': JSON.stringify({ name: 'shop', type: 'module', scripts: { test: 'node --test' } }, null, 2),
  'src/log.js': "export const log = (event, facts) => process.emit('log', { event, ...facts })\n",
  'src/billing/shipping.js': 'export function shipping(orderCents) {\n  return 490\n}\n',
  [totalFile]: `export function total(cart) {
  return cart.lines.reduce((sum, line) => sum + line.cents, 0)
}
`,
  'test/total.test.js': `import assert from 'node:assert'
import { total } from '../src/billing/total.js'

assert.equal(total({ lines: [{ cents: 250 }, { cents: 100 }], percentOff: 0 }), 350)
`,
}

export function writeShop(machine: Machine): void {
  for (const [path, content] of Object.entries(files)) machine.write(path, content)
  machine.commit('Add billing')
}

const edit = (file_path: string, old_string: string, new_string: string) =>
  use('Edit', { file_path, old_string, new_string })

export function applyDiscount({ project }: Machine) {
  const file_path = join(project, totalFile)
  const sum = 'cart.lines.reduce((sum, line) => sum + line.cents, 0)'
  return [
    use('Read', { file_path }),
    edit(
      file_path,
      `return ${sum}`,
      `const cents = ${sum}\n  return Math.floor((cents * (100 - cart.percentOff)) / 100)`,
    ),
    use('Bash', { command: 'node --test', description: 'Run the tests' }),
    'The total now takes `percentOff` into account. As **Money is whole cents** asks, it is rounded down once, on the whole order.',
  ]
}

export function logTotals({ project }: Machine) {
  const file_path = join(project, totalFile)
  const [start, end] = [
    'export function total(cart) {',
    '  return Math.floor((cents * (100 - cart.percentOff)) / 100)',
  ]
  return [
    edit(file_path, end, `  console.log('total', cents)\n${end}`),
    edit(file_path, start, `import { log } from '../log.js'\n\n${start}`),
    edit(file_path, end, `  log('total', { cents })\n${end}`),
    'This project forbids `console.log`, so each total goes to its own `log` instead.',
  ]
}

export function freeShipping(worktree: string) {
  const file_path = join(worktree, 'src/billing/shipping.js')
  return [
    use('Read', { file_path }),
    edit(file_path, 'return 490', 'return orderCents >= 5000 ? 0 : 490'),
    'Orders of 50 euros or more now ship for free.',
  ]
}
