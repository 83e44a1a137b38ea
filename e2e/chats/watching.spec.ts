import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { expectAccessible } from '../support/accessibility'
import { ChatDriver } from '../support/chat-driver'
import { chatFile } from '../support/chat-files'
import { expect, test } from '../support/fixtures'
import { putRecords } from '../support/map-records'
import { mapped } from '../support/rules'
import { screenshots } from '../support/screenshots'
import { say, together, use } from '../support/script'

const log = (page: Page) => page.getByRole('log')
const step = (page: Page, name: RegExp) =>
  log(page)
    .locator('.step', { has: page.getByRole('button', { name }) })
    .last()
const visit = (page: Page, path: string) => page.goto(new URL(path, page.url()).href)

const cart = `import { rate } from './tax'

export interface Line {
  cents: number
  count: number
}

export function total(lines: Line[]): number {
  const net = lines.reduce((sum, line) => sum + line.cents, 0)
  return Math.round(net * (1 + rate))
}
`
// Again and again on one line: Codex does not stream what a command prints in its first moment.
const tests = String.raw`until [ -e go ]; do
printf '\r\033[32m✓\033[0m adds tax, \033[31m✗\033[0m counts lines at src/cart.ts:9'; sleep 0.2
done; exit 3
`

for (const agent of ['claude', 'codex']) {
  test(
    `${agent}: each call of a turn shows in its own form, as it runs and after`,
    { tag: '@slow' },
    async ({ app, machine, client }) => {
      const at = (path: string) => ({ file_path: join(machine.project, path) })
      machine.write('src/cart.ts', cart)
      machine.write('src/tax.ts', 'export const rate = 0.2\n')
      machine.write('test.sh', tests)
      await client.call('settings.set', {
        key: 'permissions.allow',
        value: ['Read', 'Edit', 'Write', 'Agent', 'Bash(sh test.sh)'],
      })
      machine.model.on(
        'List the callers',
        use('Bash', { command: 'grep -rn total src' }),
        'Only `src/cart.ts` has it.',
      )
      machine.model.on(
        'total is wrong',
        together(say('I will look at how the total is made.'), use('Read', at('src/cart.ts'))),
        use('Read', at('src/tax.ts')),
        use('Bash', { command: 'grep -rn rate src' }),
        use('Bash', { command: 'sh test.sh', description: 'Run the cart tests' }),
        together(
          say('The sum at [the total](src/cart.ts#L9) leaves out `count`.'),
          use('Edit', {
            ...at('src/cart.ts'),
            old_string: 'sum + line.cents,',
            new_string: 'sum + line.cents * line.count,',
          }),
        ),
        use('Write', {
          ...at('src/empty.ts'),
          content: `import type { Line } from './cart'${'\n'.repeat(14)}export const empty: Line[] = []\n`,
        }),
        ...(agent === 'claude'
          ? [use('Edit', { ...at('src/tax.ts'), old_string: '0.25', new_string: '0' })]
          : []),
        use('Bash', { command: 'npm publish', description: 'Release the fix' }),
        ...(agent === 'claude'
          ? [
              use('Agent', {
                description: 'Find callers',
                prompt: 'List the callers of `total`.',
                subagent_type: 'general-purpose',
                run_in_background: false,
              }),
            ]
          : []),
        'Fixed in cart.ts:9. Nothing was published.',
      )
      const chat = await ChatDriver.create(client, agent)
      await visit(app, `/chats/${chat.id}`)
      await chat.send('The total is wrong for two of a kind. Find out why, and fix it.')

      const activity = app.getByRole('status', { name: 'Activity' })
      await expect(activity.locator('.ansi-fg')).toHaveText(['✓', '✗'])
      await expect(activity).toContainText(/sh test\.sh.*\d s/)
      await screenshots(app, `watching-live-${agent}`)
      machine.write('go', '')
      await chat.answer({ action: 'deny_once', message: 'not before review' })
      await expect(log(app)).toContainText('Nothing was published.')

      await expect(step(app, /^Bash npm publish/)).toContainText(/Denied\s*You denied it: not before review/)
      await expect(step(app, /^Edit src\/cart\.ts/)).toContainText('+1 −1')
      await expect(step(app, /^Write src\/empty\.ts/)).toContainText('+15 −0')
      await expect(step(app, /^Write/).locator('pre')).toHaveText(/'\.\/cart'\s*$/)
      await log(app).getByRole('button', { name: 'Show all 15 lines' }).click()
      await expect(step(app, /^Write/).locator('pre')).toContainText('export const empty')
      await expect(step(app, /^Bash sh test\.sh/)).toContainText(/\d s\s*Exit 3/)
      await screenshots(app, `watching-${agent}`)
      for (const name of [/^2 reads, 1 search/, /^Bash grep -rn rate/, /^Bash sh test/])
        await log(app).getByRole('button', { name }).click()
      await expect(step(app, /^Bash grep -rn rate/).getByRole('link', { name: 'src/tax.ts:1' })).toBeVisible()
      await expect(step(app, /^Bash sh test/).locator('.ansi-fg')).toHaveText(['✓', '✗'])
      await expect(step(app, /^Edit src\/cart/).locator('.added')).toContainText(/^9\+.*line\.count/)
      await expect(
        step(app, /^Write/)
          .locator('.tok-keyword')
          .first(),
      ).toHaveText('import')
      if (agent === 'claude') {
        await expect(step(app, /^Edit src\/tax/)).toContainText(/Failed\s*String to replace not found/)
        for (const name of [/^Read src\/tax/, /^Agent .*Find callers 1 call/])
          await log(app).getByRole('button', { name }).click()
        await expect(step(app, /^Read src\/tax/).locator('pre')).toHaveText('1export const rate = 0.2')
        await expect(app.getByRole('region', { name: 'Task' })).toHaveText('List the callers of total.')
        await expect(log(app).getByRole('button', { name: /^Bash grep -rn total/ })).toBeVisible()
        await expect(log(app)).not.toContainText('agentId')
        await app.setViewportSize({ width: 1280, height: 1900 })
        await screenshots(app, 'watching-open')
        await expectAccessible(app)
      }
    },
  )
}

test("paths are shown from a worktree's root, and open its copy of the file", async ({
  app,
  machine,
  client,
}) => {
  machine.git('worktree', 'add', '-q', '.vibing/worktrees/tax')
  machine.write('.vibing/worktrees/tax/README.md', 'In the worktree')
  const calls = [
    `Edit(${machine.project}/.vibing/worktrees/tax/README.md)`,
    `Write(${machine.project}/README.md)`,
  ]
  const reply = `${calls.map((call) => `⏺ ${call}\n\n`).join('')}See README.md:1`
  machine.write('.vibing/chat/tax.md', chatFile({ fields: 'working_dir: .vibing/worktrees/tax', reply }))
  await visit(app, `/chats/${(await ChatDriver.open(client, '.vibing/chat/tax.md')).id}`)
  await expect(log(app).locator('.step code')).toHaveText(['README.md', `${machine.project}/README.md`])
  await app.getByRole('link', { name: 'README.md:1' }).click()
  await expect(app.getByRole('dialog').locator('.named-line')).toHaveText('In the worktree')
})

const answer = `It takes (~200 lines) or (~900 lines), 3~5 days, ~~never~~ **「合計」**です.
See [the total](src/cart.ts#L8), ttl.go:2, \`gone.ts\` and [a key](../secret.txt).

1. Run this:

   \`\`\`ts
   const nested = true
   \`\`\`

\`\`\`mermaid
graph LR
  Cart --> Tax --> Pay["Pay <b>now</b>"]
  click Cart "https://example.com"
\`\`\`

\`\`\`mermaid
graph ??
\`\`\``

test(
  'a reply reads as written, and leads to its files and diagrams',
  { tag: '@slow' },
  async ({ app, machine, client, context }) => {
    await context.grantPermissions(['clipboard-read', 'clipboard-write'])
    machine.write('src/cart.ts', cart)
    machine.write('cache/ttl.go', 'package cache\nconst TTL = 60\n')
    machine.write('../secret.txt', 'Outside')
    machine.write('.vibing/chat/plan.md', chatFile({ question: 'How long?', reply: answer }))
    await putRecords(client, mapped('Cents', 'Keep money in cents.', ['src/**']))
    await app.clock.install()
    await visit(app, `/chats/${(await ChatDriver.open(client, '.vibing/chat/plan.md')).id}`)

    await expect(log(app)).toContainText('(~200 lines) or (~900 lines), 3~5 days')
    await expect(log(app).locator('del, strong')).toHaveText(['never', '「合計」'])
    await expect(log(app).locator('li .tok-keyword')).toHaveText('const')
    await expect(log(app).getByRole('img', { name: 'Diagram' })).toHaveJSProperty('complete', true)
    await expect(log(app).getByRole('img', { name: 'Diagram' })).not.toHaveJSProperty('naturalWidth', 0)
    await expect(log(app)).toContainText('This diagram cannot be drawn.')
    await expect(app.locator('a[href*="example.com"]')).toHaveCount(0)
    await screenshots(app, 'watching-reply')
    await app.getByRole('button', { name: 'Copy reply' }).click()
    expect(await app.evaluate(() => navigator.clipboard.readText())).toBe(answer)

    const viewer = app.getByRole('dialog')
    await app.getByRole('link', { name: 'the total' }).click()
    await expect(viewer.locator('.named-line')).toContainText('export function total')
    await expect(viewer.getByRole('list', { name: 'Governed by' })).toContainText('Keep money in cents.')
    await screenshots(app, 'watching-file')
    await expectAccessible(app)
    await app.goBack()
    await app.getByRole('link', { name: 'ttl.go:2' }).click()
    await expect(viewer.getByRole('heading')).toHaveText('cache/ttl.go:2')
    await expect(viewer.locator('.named-line')).toHaveText('const TTL = 60')
    for (const [name, problem] of [
      ['gone.ts', 'There is no file gone.ts.'],
      ['a key', 'is outside the project'],
    ]) {
      await app.keyboard.press('Escape')
      await app.getByRole('link', { name }).click()
      await expect(viewer.getByRole('alert')).toContainText(problem)
    }

    await app.clock.fastForward('02:00:30')
    await expect(app.getByRole('navigation', { name: 'Chat list' }).locator('time')).toHaveText('2h ago')
  },
)

test('a chat of many turns scrolls back to its start, and opens at a word there', async ({
  app,
  machine,
}) => {
  const questions = Array.from({ length: 20 }, (_, at) => `Question ${at}.`)
  const stamp = '<!-- 2026-01-01 10:00:00 -->'
  const reply = 'Filler. '.repeat(900)
  const turns = questions.map((text) => `## User ${stamp}\n\n${text}\n\n## Assistant ${stamp}\n${reply}`)
  machine.write('.vibing/chat/many.md', chatFile({ question: 'Any quinces?', more: turns.join('\n\n') }))
  await visit(app, '/chats')
  await app
    .getByRole('link', { name: 'quinces' })
    .or(app.getByRole('link', { name: 'many.md' }))
    .click()
  await expect(log(app).getByText('Question 19.')).toBeAttached()
  await log(app).evaluate(async (scroller) => {
    while (!scroller.textContent.includes('quinces')) {
      scroller.scrollTop = 0
      await new Promise(requestAnimationFrame)
    }
  })
  await expect(log(app).getByText(/^Question/)).toHaveText(questions)

  await app.goto(`${app.url()}?find=quinces`)
  await expect(log(app).getByText('Any quinces?')).toBeInViewport()
})

test('Search opens a long chat at its match, and a title is kept as typed', async ({ app, machine }) => {
  const paragraphs = Array.from(
    { length: 900 },
    (_, at) => `Part ${at}${at === 300 ? ' has quinces' : ''}. ${'Filler. '.repeat(40)}`,
  )
  machine.write(
    '.vibing/chat/long.md',
    chatFile({ question: 'Why is `total` wrong here? It used to work.', reply: paragraphs.join('\n\n') }),
  )
  await visit(app, '/search')
  await app.getByRole('searchbox').fill('quince')
  await app.getByRole('region', { name: 'Chats' }).getByRole('link').click()
  await expect(log(app).getByText('Part 300 has quinces')).toBeInViewport()
  await expect(log(app).getByText('Part 899.')).toHaveCount(0)
  await app.getByRole('button', { name: 'Jump to the end' }).click()
  await expect(log(app).getByText('Part 899.')).toBeInViewport()

  const choose = async (name: string) => {
    await app.getByRole('button', { name: 'Chat actions' }).click()
    await app.getByRole('option', { name }).click()
  }
  await choose('Rename…')
  await expect(app.getByLabel('Title')).toHaveValue('Why is total wrong here?')
  await app.keyboard.type('ABC-123 fix user_id\n')
  await expect(app.getByRole('heading', { name: 'ABC-123 fix user_id' })).toBeVisible()
  await choose('Fork this chat')
  await expect(app.getByRole('heading', { name: 'Fork 1: ABC-123 fix user_id' })).toBeVisible()
  await app.getByRole('link', { name: 'Forked from ABC-123 fix user_id' }).click()
  await expect(app.getByRole('heading', { name: 'ABC-123 fix user_id', exact: true })).toBeVisible()
})
