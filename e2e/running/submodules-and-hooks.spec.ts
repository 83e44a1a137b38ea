import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { screenshots } from '../support/screenshots'
import { use } from '../support/script'

/** A rule file, a submodule, and hooks as husky installs them: in an ignored folder of the tree. */
function furnish(machine: Machine): void {
  machine.write('.cursor/rules/money.mdc', '---\nglobs: src/**\n---\nKeep amounts in pennies.\n')
  machine.write('src/price.js', 'export const price = 1.5\n')
  const script = `git config --global protocol.file.allow always
    git init -qb main ../lib; cd ../lib; echo old > tax.txt; git add -A; git commit -qm Start; cd ../shop
    git submodule -q add ../lib vendor/lib
    mkdir -p .husky/_; echo '*' > .husky/_/.gitignore
    printf '#!/bin/sh\\necho "\\nChecked-by: hook" >> "$1"' > .husky/_/commit-msg; chmod +x .husky/_/commit-msg
    git config core.hooksPath .husky/_; git add -A; git commit -qm Furnish`
  execFileSync('sh', ['-ec', script], { cwd: machine.project, env: machine.env })
}

// Getting started takes Claude through a plain repository.
const agent = 'codex'

test(`${agent}: import, a governed edit, review, revert and a merge, with submodules and hooks`, async ({
  machine,
  app,
  client,
}) => {
  furnish(machine)
  const button = (name: string) => app.getByRole('button', { name, exact: true })
  const edit = (file_path: string, old_string: string, new_string: string) => [
    use('Read', { file_path }),
    use('Edit', { file_path, old_string, new_string }),
  ]

  await test.step('the rule is imported', async () => {
    await app.getByRole('link', { name: 'Context Editor' }).click()
    await button('Import').click()
    await button('Approve all').click()
    await expect.poll(async () => (await machine.vibeward('search', 'pennies')).stdout).toContain('money.mdc')
  })

  const chat = await ChatDriver.create(client, agent)
  await test.step('it governs an edit, which is reviewed and reverted, also in the submodule', async () => {
    const [price, tax] = [join(machine.project, 'src/price.js'), join(machine.project, 'vendor/lib/tax.txt')]
    machine.model.on('Reprice', ...edit(price, '1.5', '150'), ...edit(tax, 'old', 'new'), 'Done.')
    await chat.turn('Reprice')
    expect(machine.model.last('Reprice').raw).toContain('Keep amounts in pennies.')
    expect(machine.read(price) + machine.read(tax)).toBe('export const price = 150\nnew\n')
    await app.goto(`${machine.origin}/chats/${chat.id}`)
    const files = app.getByRole('region', { name: 'Modified Files' })
    await files.getByRole('button', { name: /^src\/price\.js/ }).click()
    await expect(files).toContainText('+export const price = 150')
    await button('Revert this turn').click()
    await expect.poll(() => machine.git('status', '--porcelain')).toBe('')
  })

  await test.step("a worktree's work is merged through the hooks, with its submodule's commit", async () => {
    const side = await ChatDriver.open(client, (await chat.command('worktree-new', 'side')).openChat)
    const tree = join(machine.project, '.vibing/worktrees/side')
    await side.command('agent', agent)
    await side.command('permission', 'bypassPermissions')
    const command = 'cd vendor/lib && echo new > tax.txt && git commit -qam Tax'
    machine.model.on(
      'Aside',
      ...edit(join(tree, 'src/price.js'), '1.5', '150'),
      use('Bash', { command }),
      'Done.',
    )
    await side.turn('Aside')
    const { pick } = await side.command('worktree-merge', 'Use pennies')
    const { message } = await side.command('worktree-merge', pick.options.at(-1).argument)
    expect(message).toContain('Merged side into main, and removed the worktree.')
    expect(machine.git('log', '-1', '--format=%B')).toMatch(/Use pennies\s+Checked-by: hook/)
    expect(machine.read('src/price.js') + machine.read('vendor/lib/tax.txt')).toBe(
      'export const price = 150\nnew\n',
    )
    expect(machine.git('status', '--porcelain')).toBe('')
    // Its move is saved a moment later, which must not be while git clean empties the folder.
    await expect.poll(() => machine.read(side.path)).toContain('\nworking_dir: .\n')
  })

  await test.step('git clean takes the chats, and they are offered back', async () => {
    machine.git('clean', '-fdxq')
    await expect(app.getByText('went missing')).toBeVisible()
    await screenshots(app, 'chats-lost')
    await button('Restore').click()
    await expect(app.getByText('went missing')).toBeHidden()
    expect(machine.read(chat.path)).toContain('Reprice')
  })
})
