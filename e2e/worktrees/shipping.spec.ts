import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expectAccessible } from '../support/accessibility'
import { expect } from '../support/fixtures'
import { startGitHub } from '../support/github'
import { newNode, putRecords } from '../support/map-records'
import { test as base } from '../support/neovim'
import { ticket } from '../support/plan'
import { screenshots } from '../support/screenshots'
import { use } from '../support/script'

const test = base.extend<{ github: Awaited<ReturnType<typeof startGitHub>> }>({
  github: async ({ machine }, provide) => {
    const github = await startGitHub(join(machine.root, 'github'), join(machine.root, 'bin'))
    machine.write('.gitignore', 'built\n')
    machine.write('.vibing/worktrees.json', JSON.stringify({ setup: 'touch built' }))
    machine.commit('Set worktrees up')
    github.host(machine.project)
    await provide(github)
    github.close()
  },
})

test(
  'three tickets go through set-up, a failing check, a conflict, comments and pull requests to Done',
  { tag: '@slow' },
  async ({ machine, github, app, client }) => {
    const { model, origin } = machine
    const button = (name: string | RegExp) => app.getByRole('button', { name, exact: true })
    const [dialog, bar] = [app.getByRole('dialog').last(), app.getByRole('region', { name: 'Pull request' })]
    const row = (name: string) =>
      app.getByRole('navigation', { name: 'Chat list' }).getByRole('link', { name: `Ticket: ${name}` })
    const card = (branch: string) => app.getByRole('article', { name: branch, exact: true })
    const inbox = () => app.getByRole('link', { name: 'Inbox' }).click()
    const pathIn = (branch: string, file: string) => join(machine.project, '.vibing/worktrees', branch, file)
    const write = (branch: string, file: string, content: string) =>
      use('Write', { file_path: pathIn(branch, file), content })
    const rewrite = (branch: string, file: string, content: string) => [
      use('Read', { file_path: pathIn(branch, file) }),
      write(branch, file, content),
    ]
    const statusOf = async (id: string) => {
      await app.goto(`${origin}/tickets/${id}`)
      return app.getByRole('combobox', { name: 'Status' }).last()
    }
    async function openRequest(title: string, verb: string) {
      model.on('[Diff]', `${title}\n\nWhat it does.`)
      await button('Pull request…').click()
      await expect(app.getByLabel('Title')).toHaveValue(title)
      await expect(app.getByLabel('Description')).toHaveValue(/What it does[^]*Ticket: [^]*passed/)
      await screenshots(app, 'shipping-draft')
      if (github.pulls.length === 0) await expectAccessible(app)
      await button(verb).dblclick()
      await expect(app.getByText(/^Opened pull request/).last()).toBeVisible()
      await expect(app.getByLabel('Description')).toBeHidden()
      await dialog.getByRole('button', { name: 'Close' }).click()
    }

    const command = 'test -e built && ! grep -rs WRONG src'
    const criteria = [{ text: 'It is shown', done: false }]
    await putRecords(client, [
      ...['Prices', 'Taxes', 'Tips'].map((name, at) => ticket(name, at, { id: name, criteria })),
      newNode({
        name: 'Tests pass',
        type: 'rule',
        scopeLevel: 'project',
        checks: [{ kind: 'passes', pattern: command }],
      }),
    ])
    await client.call('rules.acceptCommands', { projectId: client.projectId, commands: [command] })

    await test.step('each is set up in a worktree, and the agent mends the check that fails', async () => {
      model.on('Ticket: Prices', write('prices', 'src/total.js', 'prices\n'), 'Done.')
      model.on('Ticket: Taxes', write('taxes', 'src/total.js', 'taxes\n'), 'Done.')
      model.on('Ticket: Tips', write('tips', 'src/tips.js', 'WRONG\n'), 'Done.')
      model.on('src/tips.js:WRONG', write('tips', 'src/tips.js', 'tips\n'), 'Mended.')
      for (const name of ['Prices', 'Taxes', 'Tips']) {
        await app.goto(`${origin}/tickets/${name}`)
        await button('Work on it in a new worktree').click()
        if (name === 'Prices') await button('Use it').click()
        await expect.poll(() => existsSync(pathIn(name.toLowerCase(), 'built'))).toBe(true)
        await button('Send').click()
        await expect(row(name)).toBeVisible()
      }
      await inbox()
      for (const name of ['prices', 'taxes', 'tips'])
        await expect(card(name)).toContainText('+1 −0 checks passed')
      expect(machine.read(pathIn('tips', 'src/tips.js'))).toBe('tips\n')
      await expect(card('prices')).toContainText('taxes also changes src/total.js.')
      await screenshots(app, 'shipping-inbox')
      await expectAccessible(app)
    })

    await test.step('a merge in the app finishes its ticket', async () => {
      await card('prices').getByRole('link', { name: 'Review' }).click()
      await app.getByLabel('Commit message').fill('Add prices')
      await app.getByLabel('Remove the worktree after merging').check()
      await button('Commit and merge').click()
      await expect(app.getByText('Marked Prices Done')).toBeVisible()
      machine.git('push', '-q', 'origin', 'main')
    })

    await test.step('the agent resolves the conflict that follows, and two pull requests are opened', async () => {
      model.on('- src/total.js', ...rewrite('taxes', 'src/total.js', 'prices\ntaxes\n'), 'Resolved.')
      await inbox()
      await card('taxes').getByRole('link', { name: 'Review' }).click()
      await button('Resolve with the agent').click()
      await expect(dialog).toContainText('No conflicts')
      await openRequest('Add taxes', 'Push and open')
      await inbox()
      await card('tips').getByRole('link', { name: 'Review' }).click()
      await openRequest('Add tips', 'Commit, push and open')
      expect(github.pulls).toMatchObject([
        { title: 'Add taxes', head: 'taxes', base: 'main' },
        { title: 'Add tips', head: 'tips', base: 'main' },
      ])
    })

    await test.step('after a restart, what happened meanwhile is found, and comments go to the agent', async () => {
      await machine.stopBridge('SIGKILL')
      github.merge(1)
      github.pulls[1]!.checks = [
        { name: 'unit', conclusion: 'FAILURE', log: '##[error]Tips are not rounded' },
      ]
      github.pulls[1]!.comments = [{ body: 'Round them', path: 'src/tips.js', line: 1 }]
      await machine.startBridge()
      await app.reload()
      await expect(row('Taxes')).toContainText('#1 merged')
      await expect(row('Tips')).toContainText('#2 open CI failed 1 new comment')
      await screenshots(app, 'shipping-chat')
      model.on('Round them', ...rewrite('tips', 'src/tips.js', 'rounded tips\n'), 'Rounded.')
      model.on('[Diff]', 'Round the tips')
      await button('Send 1 failed check and 1 comment to the agent').click()
      await button('Push the new work…').click()
      expect(model.requests.findLast(({ prompt }) => prompt.includes('is untrusted'))?.prompt).toContain(
        'Tips are not rounded',
      )
      await button('Commit and push').click()
      await expect(app.getByText('Pushed tips to pull request #2.')).toBeVisible()
      github.merge(2)
      await button('Ask GitHub again').click()
      await expect(bar).toContainText('#2 merged')
      expect(github.shell('git show main:src/total.js main:src/tips.js')).toBe('prices\ntaxes\nrounded tips')
    })

    await test.step('merges seen elsewhere wait in Review', async () => {
      await expect(await statusOf('Tips')).toHaveValue('in_progress')
      await expect(app.getByRole('link', { name: 'Pull request #2' })).toHaveAttribute(
        'href',
        `${github.page}/pull/2`,
      )
      await expect(app.getByText('Merged into main as')).toBeVisible()
      await screenshots(app, 'shipping-ticket')
      await app.goto(`${origin}/review`)
      await expect(app.getByText('Accepting marks the ticket Done.')).toBeVisible()
      await screenshots(app, 'shipping-review')
      await button(/^Accept all/).click()
      await expect(app.getByText('Accepted 2 changes')).toBeVisible()
      for (const id of ['Prices', 'Taxes', 'Tips']) await expect(await statusOf(id)).toHaveValue('done')
    })
  },
)

test('in Neovim, a pull request is edited and opened, and its comments go to the agent', async ({
  machine,
  github,
  neovim,
}) => {
  await machine.vibeward('trust')
  machine.git('switch', '-qc', 'plain')
  machine.write('NOTES.md', 'A note\n')
  machine.model.on('[Diff]', 'Add a note\n\nIt says little.')
  const editor = await neovim()
  await editor.command('VibingChat')
  const isDraft = "vim.api.nvim_buf_get_name(0):match('vibing://pull%-request') ~= nil"

  await editor.command('VibingPullRequest')
  await editor.until(isDraft)
  await editor.shows(':wq pushes plain to origin')
  await editor.keys(':w<CR>Aoops<Esc>:q!<CR>')
  await editor.notified('Nothing was pushed.')
  expect(github.shell('git branch')).toBe('* main')

  await editor.command('VibingPullRequest Note | this')
  await editor.until(isDraft)
  await editor.keys('GA Truly.<Esc>:wq<CR>')
  await editor.notified('Opened pull request #1')
  expect(github.pulls).toMatchObject([{ title: 'Note | this', body: 'It says little. Truly.' }])
  await editor.shows('Pull request #1 open')

  github.pulls[0]!.comments = [{ body: 'Say more' }]
  machine.model.on('Say more', 'I will.')
  await editor.willAnswer('Send 1 comment')
  await editor.command('VibingPullRequest')
  await editor.holds('I will.')

  machine.write('NOTES.md', 'A longer note\n')
  await editor.until("not require('vibing').statusline():find('responding')")
  await editor.command('VibingPullRequest! Say more')
  await editor.notified('Pushed plain to pull request #1.')
  expect(github.shell('git log -1 --format=%s plain')).toBe('Say more')
})
