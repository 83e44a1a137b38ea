import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { expectAccessible } from '../support/accessibility'
import { nodeRow } from '../support/context-editor'
import { expect } from '../support/fixtures'
import { putRecords } from '../support/map-records'
import { connectMcp } from '../support/mcp-client'
import { test } from '../support/neovim'
import { forbids, mapped } from '../support/rules'
import { screenshots } from '../support/screenshots'
import { use } from '../support/script'

const open = (page: Page, screen: string) => page.getByRole('link', { name: screen, exact: true }).click()

test(
  'a rule is taken from a chat, given a check, and followed from receipt to Review',
  { tag: '@slow' },
  async ({ machine, client, app }) => {
    const write = (path: string, content: string) =>
      use('Write', { file_path: join(machine.project, path), content })
    const say = async (message: string, reply: string) => {
      await app.getByLabel('Message', { exact: true }).fill(message)
      await app.getByRole('button', { name: 'Send', exact: true }).click()
      await expect(app.getByText(reply)).toBeVisible()
    }
    machine.write('src/old.js', "export const total = parseFloat('1.5')\n")
    machine.write('slow.txt', `${'a'.repeat(60)}b`)
    machine.commit('Add a total')
    await putRecords(client, [
      ...mapped('invoices', 'How invoices are numbered.', ['src/**'], { name: 'Invoices', type: 'spec' }),
      ...mapped('logging', 'Log through the logger.', ['src/**'], {
        name: 'Logging',
        ...forbids('text', 'console.log('),
      }),
    ])
    machine.model.on(
      'Advise',
      'Some thoughts first.\n\nKeep money in cents. Never:\n\n- call `parseFloat`\n- round twice\n\nThat is all.',
    )
    await app.getByRole('button', { name: 'New chat' }).first().click()
    await say('Advise', 'That is all.')

    await test.step('selected text becomes a node, with a check that is previewed', async () => {
      await app
        .getByText('Keep money in cents')
        .evaluate((first) =>
          getSelection()!.setBaseAndExtent(
            first,
            0,
            first.closest('.markdown')!.querySelector('li:last-child')!,
            1,
          ),
        )
      await screenshots(app, 'make-node')
      await app.getByRole('button', { name: 'Make a node' }).click()
      await expect(app.getByLabel('Name', { exact: true })).toHaveValue('Keep money in cents')
      await expect(app.getByLabel('Content')).toHaveText(
        'Keep money in cents. Never:- call `parseFloat`- round twice',
      )
      await app.getByRole('button', { name: 'Add check' }).click()
      const check = app.getByRole('group', { name: 'Check 1' })
      await check.getByLabel('Kind of check').selectOption('regex')
      await check.getByRole('textbox').fill('parseFloat(')
      await app.getByRole('button', { name: 'Create Node' }).click()
      await expect(app.getByRole('alert')).toContainText('no regular expression: Unterminated group')
      await check.getByRole('textbox').fill('(a+)+$')
      await expect(check).toContainText('slow.txt was not checked')
      await check.getByRole('textbox').fill(String.raw`parseFloat\(`)
      await expect(check).toContainText(/Flags 1 place in 1 of 3 files today.*src\/old.js:1/)
      await screenshots(app, 'checks')
      await expectAccessible(app)
      await app.getByRole('button', { name: 'Create Node' }).click()
      await expect(app.getByText('Added to the spec map.')).toBeVisible()
    })

    await test.step('the turn shows what was held, refused and seen', async () => {
      const [bad, good] = ["parseFloat('2')\n", 'cents(200)\n'].map((content) => write('src/pay.js', content))
      const command = use('Bash', { command: 'echo "console.log(1)" >> src/greet.js' })
      machine.model.on('Pay', good, bad, good, command, 'Paid in cents.')
      await say('Pay', 'Allow once')
      await app.getByRole('button', { name: 'Allow once' }).click()
      await app.getByRole('button', { name: /Receipt saw 2 of 2 rules/ }).click()
      const log = app.getByRole('log')
      await expect(log.locator('.step .badge').first()).toHaveText('Held for its rules')
      await expect(log.getByText('Refused by a rule', { exact: true })).toBeVisible()
      await expect(log.getByText('Failed')).toHaveCount(0)
      await expect(log.getByRole('list', { name: 'src/greet.js' })).toHaveText(/^Logging.*broken at line 2/)
      await log.getByRole('list', { name: 'Every file' }).evaluate((list) => list.scrollIntoView())
      await screenshots(app, 'receipt')
      await expectAccessible(app)
      await log.locator('.receipt').getByRole('link', { name: 'src/pay.js' }).click()
      await expect(app.getByLabel('Details')).toContainText('Keep money in cents')
    })

    await test.step('the drift and the node lead back to their turns', async () => {
      await app.getByRole('link', { name: /^Review/ }).click()
      await expect(app.getByLabel('Proposal', { exact: true })).toContainText(
        /src\/greet.js:2.*Log through the logger.*a turn of the chat/s,
      )
      await screenshots(app, 'drift')
      await app.getByRole('link', { name: /^Turn in/ }).click()
      await expect(app.locator('.linked > p')).toHaveText('Pay')
      await open(app, 'Context Editor')
      await expect(nodeRow(app, 'Keep money in cents')).toContainText('1 check')
      await expect(nodeRow(app, 'Keep money in cents')).toContainText(/sent 1 time, \d+ tokens · refused 1$/)
      await expect(nodeRow(app, 'Logging')).toContainText('left broken 1')
      await screenshots(app, 'usage')
      await app.getByRole('button', { name: 'Edit Keep money in cents' }).click()
      await app.getByRole('dialog').getByRole('link').click()
      await expect(app.locator('.linked > p')).toHaveText('Advise')
    })

    await test.step("an agent's proposal reaches the map when it is accepted", async () => {
      const mcp = await connectMcp(machine)
      await app.getByRole('link', { name: /^Review/ }).click()
      await mcp.call('vibeless_propose', { name: 'Zebras', content: 'Stripes are white.', globs: ['zoo/**'] })
      await app.getByRole('link', { name: /Zebras/ }).click()
      await screenshots(app, 'proposed')
      await app.getByRole('button', { name: 'Accept', exact: true }).click()
      await expect.poll(() => mcp.call('vibeless_search_specs', { query: 'stripes' })).toContain('Zebras')
      await mcp.close()
    })
  },
)

test(
  'one sheet writes a rule, whose command then runs after a turn',
  { tag: '@slow' },
  async ({ machine, app }) => {
    // It waits for the test, so that its output is seen while it runs.
    machine.write(
      'lint.sh',
      'echo "Linting $*"; until [ -e ../go ]; do sleep 0.05; done; ! grep -Hn TODO "$@"\n',
    )
    machine.write('src/old.js', "// console.log(1)\nconsole\n  .log('old')\n")
    machine.write('src/old.test.js', 'console.log(2)\n')
    machine.commit('Lint')
    await open(app, 'Context Editor')
    await app.getByRole('button', { name: 'Add Node' }).click()
    const sheet = app.getByRole('dialog')
    await sheet.getByLabel('Name', { exact: true }).fill('Tidy')
    await sheet.getByLabel('Type', { exact: true }).selectOption('rule')
    await sheet.getByLabel('Scope Level').selectOption('domain')
    await sheet.getByLabel('Content').fill('Leave nothing behind.')
    await sheet.getByLabel('Glob 1').fill('src/**')
    await expect(sheet.getByRole('region', { name: 'Files' })).toContainText('3 files match')
    const checks = [
      ['code', 'console.log($$$)'],
      ['passes', 'sh lint.sh {files}'],
    ]
    for (const [at, [kind, pattern]] of checks.entries()) {
      await sheet.getByRole('button', { name: 'Add check' }).click()
      const check = sheet.getByRole('group', { name: `Check ${at + 1}` })
      await check.getByLabel('Kind of check').selectOption(kind)
      await check.getByRole('textbox').fill(pattern)
    }
    await expect(sheet).toContainText('Flags 2 places in 2 of 3 files')
    await sheet.getByRole('button', { name: 'Add glob' }).click()
    await app.keyboard.type('!**/*.test.js')
    await expect(sheet).toContainText(/Flags 1 place in 1 of 2 files.*Runs when any of 2 files/)
    await screenshots(app, 'rule-sheet')
    await expectAccessible(app)
    await sheet.getByRole('button', { name: 'Create Node' }).click()
    await expect(app.getByRole('list', { name: 'Mappings' })).toContainText(/test\.js.*src\/\*\*/)

    const write = (content: string) =>
      use('Write', { file_path: join(machine.project, 'src/new.js'), content })
    machine.model.on('Add it', write('// TODO\n'), write('// TODO\n'), 'Added.')
    machine.model.on('and it failed', write('console . log(1)\n'), write('// console.log(1)\n'), 'Mended.')
    await open(app, 'Chats')
    await app.getByRole('button', { name: 'New chat' }).first().click()
    await app.getByLabel('Message', { exact: true }).fill('Add it')
    await app.getByRole('button', { name: 'Send', exact: true }).click()
    await expect(app.getByRole('status', { name: 'Activity' })).toContainText('Linting src/new.js')
    await screenshots(app, 'check-running')
    machine.write('../go', '')
    await expect(app.getByRole('button', { name: /Receipt.*1 command passed/ })).toBeVisible()
    await app.getByRole('button', { name: /Receipt.*1 command failed/ }).click()
    await expect(app.getByRole('group', { name: 'sh lint.sh {files}' })).toContainText('src/new.js:1:// TODO')
    await screenshots(app, 'check-failed')
    expect(machine.model.last('and it failed').toolResults.join()).toContain('Refused by a rule: Tidy')
  },
)

test(
  'a stale node is shown and told with its commits, and an update is drafted from them',
  { tag: '@slow' },
  async ({ machine, client, app }) => {
    const lines = (word: string) =>
      Array.from({ length: 30 }, (_, at) => `export const ${word}${at} = ${at}\n`).join('')
    const updatedAt = Date.now() - 60_000
    machine.write('billing/pay.js', lines('cents'))
    machine.write('mail/send.js', 'send\n')
    machine.write('auth/login.js', lines('login'))
    machine.git('add', '-A')
    machine.env.GIT_COMMITTER_DATE = '2020-01-01T00:00:00Z'
    machine.git('commit', '-q', '--amend', '-m', 'Start')
    delete machine.env.GIT_COMMITTER_DATE
    await putRecords(client, [
      ...mapped('Billing', 'Amounts are cents.\n', ['billing/**'], { type: 'spec', updatedAt }),
      ...mapped('Pay', 'Pay promptly.\n', ['billing/pay.js'], { updatedAt }),
      ...mapped('Mail', 'Mail is queued.\n', ['mail/**'], { updatedAt }),
      ...mapped('Auth', 'Logins expire.\n', ['auth/**', 'planned/**'], { updatedAt }),
    ])
    machine.write('billing/pay.js', lines('pence'))
    machine.write('auth/login.js', `${lines('login')}// A small change\n`)
    machine.commit('Count in pence')
    machine.git('mv', 'mail', 'post')
    machine.commit('Call it post')

    await open(app, 'Context Editor')
    await expect(app.getByText('3 nodes may be stale')).toBeVisible()
    await screenshots(app, 'stale-list')
    await app.getByRole('button', { name: 'Show stale' }).click()
    await expect(nodeRow(app, 'Auth')).toHaveCount(0)
    const mcp = await connectMcp(machine)
    expect(await mcp.call('vibeless_get_node', { node_id: 'Mail' })).toMatch(
      /May be stale: no file matches mail\/\*\* any more \(\w{7} "Call it post"\)/,
    )
    expect(await mcp.call('vibeless_declare_intent', { description: 'amounts' })).toMatch(
      /^WARNING.*\[Billing\] Billing: May be stale: 1 commit changed 60 lines/s,
    )

    await app.getByRole('button', { name: 'Edit Billing' }).click()
    await expect(app.getByRole('list', { name: 'Commits' })).toContainText('Count in pence')
    await screenshots(app, 'stale')
    await expectAccessible(app)
    machine.model.on('match the changes', '<why>The code counts pence.</why>\nAmounts are pence.')
    await app.getByRole('button', { name: 'Draft an update' }).click()
    await expect(app.getByLabel('Suggested changes')).toContainText('+Amounts are pence.')
    expect(machine.model.last('match the changes').prompt).toMatch(/Count in pence.*\+export const pence0/s)
    await screenshots(app, 'stale-draft')
    await app.getByRole('button', { name: 'Accept' }).click()
    await app.getByRole('button', { name: 'Save Changes' }).click()
    await app.getByRole('button', { name: 'Edit Pay' }).click()
    await app.getByRole('button', { name: 'Still right' }).click()
    await expect(app.getByText('1 node may be stale')).toBeVisible()
    await expect.poll(() => mcp.call('vibeless_get_node', { node_id: 'Pay' })).not.toContain('stale')
    await mcp.close()
  },
)

test('Neovim shows the receipt, and hands a selection to the app', async ({
  machine,
  client,
  page,
  neovim,
}) => {
  await putRecords(
    client,
    mapped('Money', 'Keep amounts in cents.', ['src/**'], forbids('text', 'parseFloat')),
  )
  const write = use('Write', { file_path: join(machine.project, 'src/pay.js'), content: 'pay\n' })
  machine.model.on('Pay', write, write, 'Done. Always round once, at the end.')
  const nvim = await neovim()
  await nvim.command('VibingChat')
  await nvim.turn('Pay')
  await nvim.shows('saw 1 of 1 rule')
  await nvim.keys('<Esc>gg/Always<CR>vt,:VibingNode<CR>')
  await nvim.until('opened_url ~= nil')
  await page.goto(await nvim.get('opened_url'))
  await expect(page.getByLabel('Content')).toHaveText('Always round once')
  await page.getByRole('dialog').getByRole('link').click()
  await expect(page.locator('.linked > p')).toHaveText('Pay')
  await nvim.willAnswer('[rule]')
  await nvim.keys(':edit src/pay.js<CR>:VibingSpecs<CR>')
  await nvim.shows('Checked:')
})
