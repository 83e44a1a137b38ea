import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expectAccessible } from '../support/accessibility'
import { ChatDriver } from '../support/chat-driver'
import { chatFile } from '../support/chat-files'
import { expect } from '../support/fixtures'
import { newMapping, newNode, putRecords } from '../support/map-records'
import { test } from '../support/neovim'
import { ticket } from '../support/plan'
import { screenshots } from '../support/screenshots'
import { gate, say, use } from '../support/script'

const worktreeTool = (input: Record<string, unknown>) => use('mcp__vibing-nvim__nvim_worktree', input)

for (const agent of ['claude', 'codex']) {
  test(`${agent}: with no Neovim, the agent makes a worktree, works there and finishes it`, async ({
    machine,
    client,
  }) => {
    const { model } = machine
    const tree = join(machine.project, '.vibing/worktrees/fix-greeting')
    machine.write('.gitignore', '.env\n')
    machine.commit('Ignore secrets')
    const chat = await ChatDriver.create(client, agent)
    await chat.command('context', 'src/greet.js')
    const resultsOf = (trigger: string) => model.last(trigger).toolResults.join('\n')

    await test.step('the next turn runs there, in the same session', async () => {
      // A process with background work is otherwise kept.
      await chat.command('allow', 'Bash(sleep:*)')
      model.on('Serve', use('Bash', { command: 'sleep 300', run_in_background: true }))
      await chat.turn('Serve')
      model.on(
        'Branch off',
        worktreeTool({ action: 'create', name: 'fix/greeting', next: 'Mend it' }),
        'Made.',
      )
      model.on(
        'Mend it',
        use('Bash', { command: 'pwd' }),
        use('Write', { file_path: join(tree, 'src/only-here.js'), content: 'here\n' }),
        worktreeTool({ action: 'attach', name: 'fix/greeting', next: 'And again' }),
        worktreeTool({ action: 'list' }),
        'Mended.',
      )
      await chat.send('/vibing-nvim:vibing-worktree-create Branch off')
      await chat.until(() => chat.text.includes('Mended.'))
      await chat.idle()
      const { raw, toolResults } = model.last('Mend it')
      expect(toolResults[0]).toContain(tree)
      expect(toolResults[3]).toContain(`fix/greeting ${tree} (from main, 1 uncommitted, this chat)`)
      expect(raw).toContain('two to four words of the task')
      expect(raw).toContain(join(tree, 'src/greet.js'))
      expect(new Set(chat.turns.map(({ sessionId }) => sessionId)).size).toBe(1)
      expect(chat.turns).toHaveLength(3)
      expect(chat.state).toMatchObject({ workingDir: '.vibing/worktrees/fix-greeting', unconfirmed: [] })
      expect(machine.git('status', '--porcelain')).toBe('')
    })

    await test.step('diffs, completion, context and the spec map work there', async () => {
      const { files, patch } = chat.turns[2].changes
      expect(files).toMatchObject([{ path: 'src/only-here.js', change: 'added' }])
      expect(await chat.call('diff', { patch, file: 'src/only-here.js' })).toContain('+here')
      expect(await chat.call('complete', { typed: '@only' })).toMatchObject([{ insert: '@src/only-here.js' }])
      await putRecords(client, [
        newNode({ id: 'tone', name: 'Tone', type: 'rule', content: 'TONE-MARK' }),
        newMapping('tone', 'src/**'),
      ])
      machine.write(join(tree, 'src/greet.js'), 'WORKTREE-MARK\n')
      model.on(
        'Look',
        use('mcp__vibeward__vibeless_search_specs', { query: 'tone' }),
        use('Bash', { command: `grep -rilE 'branch off' ${machine.project}/.vibing/chat` }),
        use('Bash', { command: 'git worktree list' }),
        use('Bash', { command: 'grep -r WORKTREE-MARK .' }),
      )
      await chat.turn('Look')
      expect(model.last('Look').raw).toContain('WORKTREE-MARK')
      expect(resultsOf('Look')).toContain('Tone')
      expect(resultsOf('Look')).toContain('src/greet.js:WORKTREE-MARK')
      expect(resultsOf('Look')).toContain(chat.path)
    })

    await test.step('finishing removes nothing unasked', async () => {
      model.on('Finish', worktreeTool({ action: 'finish' }))
      await chat.turn('Finish')
      expect(resultsOf('Finish')).toMatch(/uncommitted work, and was kept.*src\/only-here\.js/)
      machine.git('-C', tree, 'add', '-A')
      machine.git('-C', tree, 'commit', '-qm', 'Mend')
      machine.write(join(tree, '.env'), 'KEY=1')
      for (const answer of ['Keep it', 'Remove it']) {
        expect(existsSync(tree)).toBe(true)
        await chat.send('Finish')
        expect((await chat.answer({ answers: [answer] })).questions[0].question).toContain('.env')
        await chat.idle()
      }
      expect(existsSync(tree)).toBe(false)
      expect(machine.git('log', '-1', '--format=%s', 'fix/greeting')).toBe('Mend\n')
      model.on('Where', use('Bash', { command: 'pwd' }))
      await chat.turn('Where')
      expect(resultsOf('Where')).toMatch(/shop\s*$/)
    })

    await test.step('a worktree elsewhere asks, and a chat that may not write makes none', async () => {
      machine.git('worktree', 'add', '-q', '../beside')
      model.on('Beside', worktreeTool({ action: 'attach', name: 'beside' }))
      await chat.send('Beside')
      expect((await chat.answer('deny_once')).reason).toContain('outside the project')
      await chat.idle()
      expect(chat.state.workingDir).toBe('.')
      await chat.command('deny', 'Edit')
      model.on('Another', worktreeTool({ action: 'create', name: 'another' }))
      await chat.turn('Another')
      expect(resultsOf('Another')).toContain('may not change worktrees')
    })
  })
}

test('in the app, a worktree is started, reviewed, discarded, restored and merged', async ({
  machine,
  app,
  client,
}) => {
  const tree = join(machine.project, '.vibing/worktrees/fix-typo')
  const button = (name: string) => app.getByRole('button', { name, exact: true })
  const review = app.getByTitle('Review, merge or discard')
  const dialog = app.getByRole('dialog')
  machine.write('.gitignore', 'node_modules\n')
  machine.write(
    '.vibing/worktrees.json',
    JSON.stringify({ setup: 'echo No network; exit 1', run: 'echo On $PORT; sleep 300' }),
  )
  machine.commit('Ignore packages')

  await button('Chat in a new worktree').click()
  await app.getByLabel('Branch').fill('--force')
  await button('Start chat').click()
  await expect(dialog.getByRole('alert')).toContainText("cannot be a branch's name")
  await app.getByLabel('Branch').fill('fix typo')
  await button('Start chat').click()
  await expect(review).toBeVisible()

  await test.step("the repository's commands are accepted, and their output is in the chat", async () => {
    await screenshots(app, 'worktree-offer')
    await button('Use it').click()
    await expect(app.getByRole('region', { name: 'Worktree set-up' })).toContainText(/failed.*No network/)
    await button('Run the worktree').click()
    await app.getByRole('option', { name: /^Yes/ }).click()
    await expect(app.getByRole('link', { name: /^http:..localhost:\d+$/ })).toBeVisible()
    await screenshots(app, 'worktree-jobs')
    await button('Dismiss the set-up').click()
  })
  machine.write(join(tree, 'src/greet.js'), "export const greet = (name) => 'Hello, ' + name\n")
  machine.git('-C', tree, 'commit', '-qam', 'Spell it right')
  machine.write(join(tree, 'node_modules/a.js'), '')

  const held = gate()
  machine.model.on(
    'Note',
    use('Write', { file_path: join(tree, 'NOTES.md'), content: 'A note\n' }),
    say(held.wait, 'Done.'),
  )
  await app.getByLabel('Message').fill('Note it')
  await button('Send').click()
  await held.reached
  await screenshots(app, 'worktree-chat')
  await review.click()
  await expect(dialog).toContainText('The agent is still working')
  const chat = await ChatDriver.open(client, new URL(app.url()).pathname.split('/').at(-1)!)
  const seen = JSON.stringify({ seen: (await chat.call('worktree')).after, removing: ['node_modules/'] })
  for (const name of ['worktree-merge', 'worktree-discard'])
    await expect(chat.command(name, seen)).rejects.toThrow('still working')
  held.open()
  await expect(button('Commit and merge')).toBeVisible()
  await expect(dialog).toContainText('2 changed files, 1 commit, 1 uncommitted')
  await expect(dialog).toContainText('+A note')

  await test.step("another agent's findings and the person's comments go to the agent", async () => {
    machine.model.on('Review the branch', '- src/greet.js:1: The name is not escaped')
    await button('Review with another agent').click()
    await button('Codex').click()
    await dialog.getByRole('option', { name: 'greet.js' }).click()
    await expect(dialog).toContainText('Codex The name is not escaped')
    await dialog.locator('.diff-line.added > span').last().click()
    await app.getByLabel('Comment', { exact: true }).fill('Greet warmly')
    await dialog.getByRole('option').filter({ hasNotText: 'greet.js' }).first().click()
    await expect(app.getByLabel('Comment', { exact: true })).toHaveCount(0)
    await app.reload()
    await dialog.getByRole('option', { name: 'greet.js' }).click()
    await app.getByLabel('Comment', { exact: true }).press('Enter')
    await expect(dialog).toContainText('You Greet warmly')
    await expect(chat.command('worktree-comment', 'Hello')).rejects.toThrow('It must be JSON.')
    await screenshots(app, 'worktree-review')
    await expectAccessible(app)
    await app.reload()
    await button('Send 2 comments to the agent').click()
    await chat.until(() => chat.turns.length === 2)
    await expect(button('Commit and merge')).toBeVisible()
    expect(machine.model.last('Greet warmly').prompt).toContain('not escaped')
  })

  await test.step('what arrived unseen is not discarded, and Undo brings all back', async () => {
    // The review looks again after a turn, and might see the late file. Only a fresh one shows when it has looked.
    await chat.idle()
    await app.reload()
    await expect(dialog).toContainText('No conflicts')
    await button('Discard…').click()
    await expect(dialog).toContainText('deletes for good what git does not follow: node_modules/')
    await screenshots(app, 'worktree-discard')
    machine.write(join(tree, 'late.txt'), 'late\n')
    await button('Discard the worktree').click()
    await expect(dialog.getByRole('alert')).toContainText('has changed since you looked')
    await expect(dialog).toContainText('late.txt')
    await button('Discard the worktree').click()
    await expect(review).toBeHidden()
    expect(existsSync(tree)).toBe(false)
    await button('Undo').click()
    await review.click()
    await expect(dialog).toContainText('3 changed files, 1 commit, 2 uncommitted')
  })

  await test.step('a conflict is named beforehand, and a failing check takes a second step', async () => {
    machine.write('src/greet.js', 'other\n')
    machine.commit('Clash')
    const checks = [
      { kind: 'text' as const, pattern: 'note' },
      { kind: 'passes' as const, pattern: 'ls built', when: 'merge' as const },
    ]
    await putRecords(client, [newNode({ name: 'Tidy', type: 'rule', scopeLevel: 'project', checks })])
    await button('Look again').click()
    await expect(dialog).toContainText('Conflicts with main in 1 file')
    await expect(button('Commit and merge')).toBeDisabled()
    await button('Accept and run: ls built').click()
    await expect(dialog).toContainText('No such file')
    await screenshots(app, 'worktree-conflict')
    machine.git('revert', '--no-edit', 'HEAD')
    await button('Look again').click()
    await expect(dialog).toContainText('No conflicts')
    await app.getByLabel('Commit message').fill('Add notes')
    await app.keyboard.press('Enter')
    await expect(dialog).toContainText('Nothing was merged: ls built failed; "Tidy" is broken.')
    await screenshots(app, 'worktree-anyway')
    await button('Merge anyway').click()
    await expect(app.getByText('Merged fix-typo into main, and removed the worktree.')).toBeVisible()
    expect(machine.git('log', '--format=%s')).toContain('Add notes')
    expect(machine.read('NOTES.md') + machine.git('branch')).toBe('A note\n* main\n')
    await chat.turn('And now?')
    expect(machine.model.last('And now?').raw).toContain('The user merged your work into main')
  })
})

test('a ticket starts in a worktree, which another chat can be attached to', async ({
  machine,
  app,
  client,
}) => {
  const button = (name: string) => app.getByRole('button', { name, exact: true })
  const review = app.getByTitle('Review, merge or discard')
  const chat = await ChatDriver.create(client)
  await putRecords(client, [ticket('Mend the cart: $(totals)', 1, { id: 'cart' })])
  await app.goto(`${machine.origin}/tickets/cart`)
  await expect(button('Start')).toBeVisible()
  await screenshots(app, 'worktree-ticket')
  await button('Work on it in a new worktree').click()
  await expect(app.getByLabel('Message')).toHaveValue(/^Ticket: Mend the cart/)
  await expect(review).toHaveText('mend-the-cart-totals')
  await screenshots(app, 'worktree-ticket-chat')
  await app.goto(`${machine.origin}/chats/${chat.id}`)
  await button('Chat actions').click()
  await app.getByRole('option', { name: 'Attach to a worktree…' }).click()
  await app.getByRole('option', { name: 'mend-the-cart-totals' }).click()
  await expect(review).toBeVisible()
})

test('in Neovim, a worktree is started, reviewed, discarded, restored and merged', async ({
  machine,
  client,
  neovim,
}) => {
  const tree = join(machine.project, '.vibing/worktrees/side')
  await putRecords(client, [
    newNode({ id: 'tone', name: 'Tone', type: 'rule', content: 'Be kind.' }),
    newMapping('tone', 'src/**'),
  ])
  const editor = await neovim({ args: ['src/greet.js'] })
  machine.write('.vibing/worktrees.json', JSON.stringify({ setup: 'echo No network; exit 1' }))
  await editor.command('VibingWorktreeNew side')
  await editor.holds('working_dir: .vibing/worktrees/side')
  await editor.shows(':VibingWorktreeSetup offers to run')
  await editor.willAnswer('Yes')
  await editor.command('VibingWorktreeSetup')
  await editor.shows('Set-up failed')
  machine.write(join(tree, 'src/greet.js'), 'changed\n')
  machine.write(join(tree, 'src/new.js'), 'fresh\n')

  await editor.willAnswer('Be kind.')
  await editor.command(`split ${tree}/src/new.js | VibingSpecs`)
  await editor.shows('Be kind.')
  await editor.keys('q:close<CR>')
  await editor.command('VibingWorktreeDiff')
  await editor.shows('0 commits ahead of main, 0 behind')
  await editor.keys('jj')
  await editor.shows('+fresh')
  await editor.willAnswer('Say more')
  await editor.keys('<Tab>Gc')
  await editor.shows('# You: Say more')
  await editor.willAnswer('Send 1 comment')
  machine.model.on('Say more', 'Noted.')
  await editor.keys('m')
  await editor.holds('Noted.')
  await (await ChatDriver.open(client, (await editor.path()).slice(machine.project.length + 1))).idle()

  await editor.willAnswer('Discard')
  await editor.command('VibingWorktreeDiscard')
  await editor.notified('Discarded side')
  expect(existsSync(tree)).toBe(false)
  await editor.willAnswer('side (discarded')
  await editor.command('VibingWorktreeRestore')
  await editor.notified('Restored side')

  await editor.willAnswer('remove the worktree')
  await editor.command('VibingWorktreeMerge Greet "all" | again')
  await editor.notified('Merged side into main, and removed the worktree.')
  expect(machine.git('log', '-1', '--format=%s')).toBe('Greet "all" | again\n')
  await editor.holds('changed', 1)
})

test('a chat works in the worktree or subfolder that Neovim is in', async ({ machine, client, neovim }) => {
  const beside = join(machine.root, 'beside')
  machine.git('worktree', 'add', '-q', beside)
  machine.model.on('Where', use('Bash', { command: 'pwd' }))
  const editor = await neovim({ cwd: beside, args: ['src/greet.js'] })
  async function folderOfChat(): Promise<string> {
    await editor.turn('Where')
    return machine.model.last('Where').toolResults[0].split('\n')[0]
  }
  await editor.command('VibingChat')
  expect(await folderOfChat()).toBe(beside)
  expect(machine.model.last('Where').raw).toMatch(/Open in the user's Neovim: \S+src\/greet/)

  // There, vibing.nvim's "." meant that worktree.
  machine.write(join(beside, '.vibing/chat/old.md'), chatFile({ fields: 'working_dir: .' }))
  await editor.command('VibingChat .vibing/chat/old.md')
  expect(await folderOfChat()).toBe(beside)
  await editor.command('VibingWorktreeAttach main')
  await editor.holds(`working_dir: ${machine.project}\n`)

  machine.write('README.md', '')
  await editor.command(`cd ${machine.project}/src | VibingChat`)
  await editor.holds('working_dir: src\n')
  const chat = await ChatDriver.open(client, (await editor.path()).slice(machine.project.length + 1))
  const offered = await chat.call('complete', { typed: '@' })
  expect(offered.map(({ insert }: any) => insert).sort()).toEqual(['@../README.md', '@greet.js'])
})
