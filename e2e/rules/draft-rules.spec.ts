import { expectAccessible } from '../support/accessibility'
import { expect, test } from '../support/fixtures'
import { screenshots } from '../support/screenshots'
import { use } from '../support/script'

function writeProject(machine) {
  machine.write('AGENTS.md', '# Rules\n\n- Never use `console.log`.\n- NEVER run `git push --force`.\n')
  machine.write('package.json', '{"scripts": {"test": "node --test"}}')
  machine.write('src/old.ts', '// console.log(1)\nconsole.log(2)\n')
  machine.commit('Begin')
}

test('`vibeward draft` lists rules with their source and count, and changes nothing', async ({ machine }) => {
  writeProject(machine)
  const drafts = JSON.parse((await machine.vibeward('draft', '--json')).stdout)
  expect(drafts.map(({ name }) => name).sort()).toEqual([
    'Never run git push --force',
    'No console.log',
    'npm test passes',
  ])
  expect(drafts.find(({ name }) => name === 'No console.log')).toMatchObject({
    content: 'Never use `console.log`.',
    source: 'AGENTS.md',
    line: 3,
    checks: [{ kind: 'code', pattern: 'console.log($$$)' }],
    violations: 1,
  })
  expect(machine.git('status', '--porcelain', '--ignored')).toBe('')
})

test('first run ends with a rule that refuses a write, and a revert or a denial makes another', async ({
  machine,
  page,
}) => {
  const button = (name) => page.getByRole('button', { name, exact: true })
  const write = (content) => use('Write', { file_path: `${machine.project}/src/new.ts`, content })
  writeProject(machine)
  machine.model.on('Add a file', write('console.log(3)\n'), write("import _ from 'lodash'\n"), 'Written.')
  await page.goto(await machine.startBridge())
  await button('Trust project').click()
  await expect(page.getByRole('listitem', { name: 'Bring in its rules' })).toHaveAttribute(
    'data-state',
    'open',
  )
  await button('Draft rules').click()
  await expect(page.getByRole('listitem', { name: 'No console.log' })).toContainText(
    /Broken in 1 place.*AGENTS\.md:3/,
  )
  await screenshots(page, 'draft-rules')
  await expectAccessible(page)
  await page.getByRole('checkbox', { name: 'npm test passes' }).uncheck()
  await button('Add 2 rules').dblclick()
  await expect(page.getByText('2 rules, 2 of them enforced by checks')).toBeVisible()

  await button('Start a chat').click()
  await page.getByLabel('Message', { exact: true }).fill('Add a file')
  await button('Send').click()
  await expect(page.getByText('Written.')).toBeVisible()
  expect(machine.read('src/new.ts')).toBe("import _ from 'lodash'\n")
  await expect(page.getByText('Refused by a rule')).toBeVisible()

  await page.getByRole('button', { name: /^Revert src\/new\.ts/ }).click()
  await page.getByRole('region', { name: 'Modified Files' }).getByText('src/new.ts').click()
  await button('Make this a rule').click()
  await expect(page.getByRole('group', { name: 'Check 1' }).getByRole('textbox')).toHaveValue('lodash')
  await screenshots(page, 'make-rule')
  await page.keyboard.press('Escape')

  machine.model.on('Publish', use('Bash', { command: 'npm publish --tag next' }), 'Not published.')
  await page.getByLabel('Message', { exact: true }).fill('Publish')
  await button('Send').click()
  await button('Deny').click()
  // The rows move until the turn is over, which this button shows.
  await expect(page.getByText('Not published.')).toBeVisible()
  await expect(button('Undo the revert of src/new.ts')).toBeEnabled()
  await page.getByText('Denied', { exact: true }).click()
  await expect(button('Make this a rule')).toHaveCount(2)
  await button('Make this a rule').last().click()
  await expect(page.getByRole('group', { name: 'Check 1' }).getByRole('textbox')).toHaveValue(
    'npm publish --tag',
  )
})

test('the agent drafts more, and they wait in Review with their checks', async ({ machine, page }) => {
  const checks = [{ kind: 'import', pattern: 'moment' }]
  const proposal = { name: 'Dates', content: 'Use Temporal.', globs: ['src/**'], checks }
  machine.model.on('Find up to five', use('mcp__vibeward__vibeless_propose', proposal), 'Proposed.')
  await page.goto(await machine.startBridge())
  await page.getByRole('button', { name: 'Trust project' }).click()
  await page.getByRole('button', { name: 'Draft rules' }).click()
  await page.getByRole('button', { name: 'Ask the agent for more' }).click()
  await expect(page.getByText('Proposed.')).toBeVisible()
  await page.getByRole('link', { name: 'Review' }).click()
  await expect(page.getByText('check: "moment" must not be imported')).toBeVisible()
})
