import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { repositoryBridge } from '../../../../e2e/support/repository-bridge'
import { Jobs } from './jobs'
import { isFree } from './ports'

test('a new worktree gets its files and submodules, then the hook, then the command', async () => {
  const { settings, projectId, shell, branchOff, untilState } = repositoryBridge(String.raw`
    for each in deep lib; do git init -qb main ../$each; git -C ../$each commit -qm Start --allow-empty; done
    (cd ../deep; echo deep > d; git add d; git commit -qm D; cd ../lib; git submodule -q add ../deep; git commit -qm Deep)
    git submodule -q add ../lib; git submodule -q update --init --recursive; rm -rf ../lib ../deep
    printf '.env\ncache\n' > .gitignore; printf '\357\273\277.env\r\nloose\r\nlate\r\n' > .worktreeinclude
    mkdir web; echo KEY=1 > web/.env; echo big > cache
    printf '#!/bin/sh\necho "hook $3 $(cat web/.env lib/deep/d)" > order' > .git/hooks/post-checkout; chmod +x .git/hooks/*`)
  shell('echo late >> .gitignore; touch late loose')
  settings.set('worktrees.setup', 'cat order; echo "port $PORT"', projectId)
  const chat = await branchOff()
  const { worktreeJobs } = await untilState(chat, (now) =>
    /done|failed/.test(now.worktreeJobs?.setup?.state ?? ''),
  )
  expect(worktreeJobs?.setup?.output).toMatch(
    /Copied web\/.env\nNot copied.*: late\n.*hook 1 KEY=1\ndeep\nport 2\d{4}\n$/s,
  )
  expect(shell('git status --porcelain --ignored', chat.cwd)).toBe('?? order\n!! web/\n')
})

test('commands wait for the set-up and reads do not; a failure is told, outlives the bridge, and is retried', async () => {
  const { kernel, settings, root, projectId, send, nextTurn, run, branchOff, untilState } =
    repositoryBridge('mkfifo ../gate')
  settings.set('worktrees.setup', 'cat "$VIBEWARD_PROJECT_ROOT/../gate"; exit 3', projectId)
  const chat = await branchOff()
  await send(chat, 'Go')
  const { host } = await nextTurn()
  let hasRun = false
  const command = host.beforeTool({ id: 'ls', calls: [{ tool: 'Bash', input: { command: 'ls' } }] })
  void command.then(() => (hasRun = true))
  await host.beforeTool({
    id: 'read',
    calls: [{ tool: 'Read', input: { file_path: join(chat.cwd, 'a.txt') } }],
  })
  await untilState(chat, (now) => now.worktreeJobs?.setup?.output.includes('$ cat'))
  expect(hasRun).toBe(false)
  writeFileSync(join(root, '../gate'), 'No network\n')
  expect(await command).toMatchObject({
    action: 'allow',
    context: expect.stringMatching(/No network\nIt ended with exit code 3/),
  })
  expect(new Jobs(kernel).shown(chat.cwd).setup).toMatchObject({ state: 'failed' })

  settings.set('worktrees.setup', 'true', projectId)
  await run(chat, 'worktree-setup')
  await untilState(chat, (now) => now.worktreeJobs?.setup?.state === 'done')
})

test("a repository's command runs only once it is accepted, and a changed one asks again", async () => {
  const { settings, projectId, shell, run, state, branchOff, untilState } = repositoryBridge(
    `mkdir .vibing; echo '{"setup": "touch ready"}' > .vibing/worktrees.json; touch package-lock.json`,
  )
  const chat = await branchOff()
  const { offer } = state(chat).worktreeJobs!
  expect([offer?.command, settings.get('worktrees.setup', projectId)]).toEqual(['touch ready', undefined])
  await run(chat, 'worktree-offer', JSON.stringify({ ...offer, accept: true }))
  await untilState(chat, (now) => now.worktreeJobs?.setup?.state === 'done')
  expect([existsSync(join(chat.cwd, 'ready')), settings.get('worktrees.setup')]).toEqual([true, undefined])

  shell(`echo '{"setup": "touch other"}' > .vibing/worktrees.json`)
  const next = await branchOff('next')
  const { worktreeJobs } = await untilState(next, (now) => now.worktreeJobs?.setup?.state === 'done')
  expect([worktreeJobs?.offer?.command, existsSync(join(next.cwd, 'other'))]).toEqual(['touch other', false])
  expect(shell('git status --porcelain')).toBe(' M .vibing/worktrees.json\n')

  shell(`echo '{"set-up": "typo"}' > .vibing/worktrees.json`)
  await run(next, 'worktree-setup')
  await untilState(next, (now) => now.worktreeJobs?.setup?.output.includes('worktrees.json is ignored'))
})

test('a lockfile suggests a command, until the person says no', async () => {
  const { run, state, branchOff } = repositoryBridge('touch pnpm-lock.yaml package-lock.json uv.lock')
  const chat = await branchOff()
  const { offer } = state(chat).worktreeJobs!
  expect(offer?.command).toBe('pnpm install --frozen-lockfile && uv sync --frozen')
  await run(chat, 'worktree-offer', JSON.stringify({ ...offer, accept: false }))
  expect(state(await branchOff('next')).worktreeJobs?.offer).toBeUndefined()
})

test('a branch that the agent checks out is not set up before the person says so', async () => {
  const { settings, projectId, shell, newChat, send, nextTurn, state } = repositoryBridge()
  settings.set('worktrees.setup', 'touch ready', projectId)
  shell('git branch theirs')
  const chat = newChat()
  await send(chat, 'Go')
  const server = (await nextTurn()).host.toolServers.find(({ name }) => name === 'vibing-nvim')!
  await server.call('nvim_worktree', { action: 'attach', name: 'theirs' })
  expect(state(chat).worktreeJobs?.setup).toEqual({ state: 'waiting', output: '' })
})

test('a run shows its address, and ends with its worktree', async () => {
  const { settings, projectId, run, branchOff, untilState } = repositoryBridge()
  const serve = `require('net').createServer().listen(process.env.PORT, '127.0.0.1', () => console.log('On http://0.0.0.0:' + process.env.PORT + '/shop'))`
  settings.set('worktrees.run', `"${process.execPath}" -e "${serve}" & wait`, projectId)
  const chat = await branchOff()
  await run(chat, 'worktree-run')
  const { worktreeJobs } = await untilState(chat, (now) => now.worktreeJobs?.run?.address?.endsWith('/shop'))
  const { hostname, port } = new URL(worktreeJobs!.run!.address!)
  expect([hostname, await isFree(Number(port))]).toEqual(['localhost', false])
  await run(chat, 'worktree-discard', (await run(chat, 'worktree-discard')).pick!.options[0]!.argument)
  expect(await isFree(Number(port))).toBe(true)
})
