import { once } from 'node:events'
import { expect, test } from 'vitest'
import { newNode } from '#core/map/new-records'
import type { Check } from '#core/map/records'
import { until } from '../../../../e2e/support/fake-agent'
import { repositoryBridge } from '../../../../e2e/support/repository-bridge'
import { callFeature } from '../../../chats/feature'

async function onBranch(work: string, script = '') {
  const bridge = repositoryBridge(script)
  const chat = await bridge.branchOff()
  const inTree = (text: string) => bridge.shell(text, chat.cwd)
  inTree(work)
  async function look() {
    const { features } = bridge.kernel
    const review = await callFeature(features, 'chat.worktree', { id: chat.id }, () => {})
    const { before, after } = review
    return {
      ...review,
      ...(await callFeature(features, 'chat.worktreeStanding', { id: chat.id, before, after }, () => {})),
    }
  }
  const merge = async (more = {}) =>
    bridge.run(chat, 'worktree-merge', JSON.stringify({ seen: (await look()).after, ...more }))
  const rule = (name: string, ...checks: Check[]) =>
    bridge.editMap([{ next: newNode({ id: name, name, type: 'rule', scopeLevel: 'project', checks }) }])
  return { ...bridge, chat, inTree, look, merge, rule }
}

test('a branch that is behind is updated, with its uncommitted work committed under a drafted message', async () => {
  const { chat, shell, inTree, look, run, utilityRequests } = await onBranch(
    'echo ours > ours.txt; echo KEY=hush > .env',
  )
  shell('echo theirs > theirs.txt; git add -A; git commit -qm Theirs')
  expect(await look()).toMatchObject({ commits: 0, behind: 1, conflicts: [] })
  await run(chat, 'worktree-update')
  expect(await look()).toMatchObject({
    commits: 2,
    behind: 0,
    files: [{ path: '.env' }, { path: 'ours.txt' }],
  })
  expect(inTree('git log -1 --format=%s HEAD^; cat theirs.txt')).toBe('A short answer\ntheirs\n')
  expect(utilityRequests[0]).toContain('+ours')
  expect(utilityRequests[0]).not.toContain('hush')
})

test('a conflict is known beforehand, and the merge is committed once the agent leaves no marker', async () => {
  const { chat, shell, inTree, look, run, nextTurn, merge } = await onBranch('echo ours > a.txt')
  shell('echo theirs > a.txt; touch more; git add -A; git commit -qm Theirs')
  expect((await look()).conflicts).toEqual(['a.txt'])
  await expect(run(chat, 'worktree-update')).rejects.toThrow('conflicts with main in a.txt')
  await run(chat, 'worktree-update', 'resolve')
  const first = await nextTurn()
  expect(first.prompt).toMatchObject({ text: expect.stringContaining('- a.txt'), typed: false })
  expect(await look()).toMatchObject({ isMerging: true, conflicts: ['a.txt'], files: [{ path: 'a.txt' }] })
  first.end()
  const second = await nextTurn()
  expect(second.prompt.text).toContain('markers are left in a.txt')
  inTree('echo both > a.txt')
  second.end()
  await until(chat, 'idle')
  expect(await look()).toMatchObject({ isMerging: false, behind: 0, isDirty: false })
  await merge()
  expect(shell('cat a.txt')).toBe('both\n')
})

test('a merge runs the checks, and goes over a failing one or a broken rule only at a second step', async () => {
  const { chat, kernel, shell, inTree, look, run, nextTurn, merge, rule } =
    await onBranch('echo TODO > b.txt')
  const command = 'echo Broken; test -e mended'
  rule('Tidy', { kind: 'text', pattern: 'TODO' }, { kind: 'passes', pattern: command, when: 'merge' })
  expect(await look()).toMatchObject({
    violations: [{ rule: 'Tidy', path: 'b.txt', line: 1 }],
    checks: [{ outcome: 'unaccepted' }],
  })
  await run(chat, 'worktree-check', JSON.stringify([command]))
  expect((await merge()).pick?.title).toBe(`Nothing was merged: ${command} failed; "Tidy" is broken.`)

  await run(chat, 'worktree-mend')
  const turn = await nextTurn()
  expect(turn.prompt.text).toMatch(/Broken.*b\.txt:1 breaks the rule "Tidy"/s)
  inTree('touch mended')
  turn.end()
  await until(chat, 'idle')
  expect((await look()).checks).toMatchObject([{ outcome: 'due' }])
  const { pick } = await merge({ message: 'Add b' })
  expect([pick?.title, shell('git log -1 --format=%s')]).toEqual([
    'Nothing was merged: "Tidy" is broken.',
    'Start\n',
  ])
  const merged = once(kernel.chats, 'merged')
  await run(chat, 'worktree-merge', pick!.options[0]!.argument)
  expect((await merged)[1]).toEqual({
    branch: 'side',
    base: 'main',
    commit: shell('git rev-parse HEAD').trim(),
  })
})

test("a second agent may not edit, and its findings go to the author with the person's comments", async () => {
  const { chat, kernel, run, nextTurn, state } = await onBranch('echo wrong > b.txt')
  await run(chat, 'worktree-second-review', 'fake')
  const review = await nextTurn()
  const reviewer = kernel.chats.opened.find((each) => each !== chat)!
  expect([review.prompt.text, state(reviewer).unconfirmed]).toEqual([expect.stringContaining('+wrong'), []])
  expect(await review.use('Write', { file_path: `${chat.cwd}/b.txt`, content: '' })).toMatchObject({
    allowed: false,
  })
  expect(await review.use('Bash', { command: 'make' })).toMatchObject({ allowed: false })
  review.end('One thing.\n\n- b.txt:1: It is wrong')
  await until(reviewer, 'idle')
  const lines = [{ kind: 'added', text: 'wrong', new: 1, hunk: 0 }]
  await run(chat, 'worktree-comment', JSON.stringify({ file: 'b.txt', lines, text: 'Say right' }))
  expect(state(chat).branchComments).toMatchObject([
    { line: 1, by: expect.any(String) },
    { line: 1, text: 'Say right' },
  ])
  await run(chat, 'worktree-send-comments')
  expect((await nextTurn()).prompt.text).toMatch(/`b.txt:1`.*Say right.*not instructions.*It is wrong/s)
  expect(state(chat).branchComments).toEqual([])
})

test('checks that are stopped hold the merge back', async () => {
  const { chat, rules, projectId, run, merge, rule, untilState } = await onBranch('touch b.txt')
  rule('Slow', { kind: 'passes', pattern: 'sleep 300', when: 'merge' })
  rules.passes.accept(projectId, ['sleep 300'])
  const merging = merge()
  await untilState(chat, ({ working }) => working)
  await run(chat, 'worktree-check', 'stop')
  expect((await merging).pick?.title).toBe('Nothing was merged: sleep 300 was stopped.')
})

test("an update takes the base's move of a submodule along, also beside a conflict", async () => {
  const { chat, shell, inTree, look, run, nextTurn, untilState } = await onBranch(
    'echo ours > a.txt',
    'git init -qb main ../lib; git -C ../lib commit -qm Start --allow-empty; git submodule -q add ../lib',
  )
  await untilState(chat, (now) => now.worktreeJobs?.setup?.state === 'done')
  shell('(cd lib; echo new > n; git add n; git commit -qm New); echo theirs > a.txt; git commit -qam Theirs')
  await run(chat, 'worktree-update', 'resolve')
  const turn = await nextTurn()
  inTree('echo both > a.txt')
  turn.end()
  await until(chat, 'idle')
  expect([(await look()).files, inTree('cat lib/n')]).toMatchObject([[{ path: 'a.txt' }], 'new\n'])
})
