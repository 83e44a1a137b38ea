import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Check } from '#core/map/records'
import { fakeBridge, until } from '../../../e2e/support/fake-agent'
import { mapped } from '../../../e2e/support/rules'
import { scratchTree, writeTree } from '../../../e2e/support/scratch-tree'
import { runCommand } from '../passes/run-command'

/** Fails on each line that says "bad", and notes its folder and arguments outside the tree. */
const lint = String.raw`PATH=/usr/bin:/bin; echo "$PWD $*" >> "$HOME/runs"; ! grep -Hn bad -- "$@"`

async function withCheck(check: Check, { isAccepted = true, files = {} } = {}) {
  const bridge = fakeBridge()
  const { root, rules, projectId } = bridge
  writeTree(root, { 'lint.sh': lint, 'src/a.js': 'fine\n', ...files })
  bridge.editMap(mapped('Tidy', 'Keep it tidy.', ['src/**'], { checks: [check] }).map((next) => ({ next })))
  if (isAccepted) rules.passes.accept(projectId, [check.pattern])
  const chat = bridge.newChat()
  const log = join(root, '../runs')
  return {
    ...bridge,
    chat,
    runs: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []),
    receipt: () => chat.sidecar.turns.at(-1)?.receipt,
    /** Plays the agent's next turn, and gives the message that began it. */
    turn: async (written: Record<string, string>): Promise<string> => {
      const turn = await bridge.nextTurn()
      for (const [path, content] of Object.entries(written)) await turn.write(join(root, path), content)
      turn.end()
      return turn.prompt.text
    },
  }
}

const lints: Check = { kind: 'passes', pattern: '/bin/sh lint.sh {files}' }

test('a failure goes back to the agent twice at most, with all that it has changed', async () => {
  const { chat, send, turn, receipt, runs, root } = await withCheck(lints)
  await send(chat, 'Go')
  await turn({ 'src/a.js': 'bad 1\n', 'notes.md': 'bad\n' })
  expect(await turn({ "src/it's $(touch x).js": 'fine\n' })).toMatch(/"Tidy".*failed.*src\/a.js:1:bad 1/s)
  expect(await turn({ 'src/a.js': 'bad 3\n' })).toContain('src/a.js:1:bad 1')
  await once(chat, 'turnEnded')
  expect([chat.stored.data.queue, receipt()?.commands]).toMatchObject([
    [],
    [{ outcome: 'failed', output: 'src/a.js:1:bad 3' }],
  ])
  expect(runs().findLast((run) => run.startsWith(root))).toBe(`${root} src/a.js src/it's $(touch x).js`)
  expect(chat.file.document.toString()).toContain('- failed: Tidy (/bin/sh lint.sh {files})')
})

test('a failure from before the turn is only reported, and a new one beside it goes back', async () => {
  const { chat, send, turn, receipt, root } = await withCheck(lints, { files: { 'src/a.js': 'bad old\n' } })
  await send(chat, 'Go')
  await turn({ 'src/a.js': 'fine\nbad old\n' })
  await once(chat, 'turnEnded')
  expect([chat.stored.data.queue, receipt()?.commands]).toMatchObject([[], [{ failedBefore: true }]])
  expect(readFileSync(join(root, 'src/a.js'), 'utf8')).toBe('fine\nbad old\n')
  await send(chat, 'Again')
  await turn({ 'src/a.js': 'bad new\nbad old\n' })
  expect(await turn({})).toContain('bad new')
  await once(chat, 'turnEnded')
  expect(chat.stored.data.queue).toEqual([])
})

test('a command waits for the person, and its result holds until the tree changes', async () => {
  const { chat, send, turn, runs, rules, root, projectId } = await withCheck(lints, { isAccepted: false })
  const outcomes = async (run: boolean) =>
    (await rules.passes.beforeMerge({ projectId, tree: root, changed: ['src/a.js'], run })).map(
      ({ outcome }) => outcome,
    )
  expect(await outcomes(true)).toEqual(['unaccepted'])
  await send(chat, 'Go')
  await turn({ 'src/a.js': 'good\n' })
  while (chat.asks.all.length === 0) await once(chat, 'state')
  expect([JSON.stringify(chat.asks.all), runs()]).toEqual([expect.stringContaining(lints.pattern), []])
  chat.asks.answer(chat.asks.all[0]!.id, { answers: ['Run it, now and from here on'] })
  await until(chat, 'idle')
  expect([await outcomes(false), await outcomes(true), runs().length]).toEqual([['passed'], ['passed'], 1])
  writeTree(root, { 'src/a.js': 'bad\n' })
  expect([await outcomes(false), await outcomes(true)]).toEqual([['due'], ['failed']])
})

test('a command for merges does not run after a turn', async () => {
  const { chat, send, turn, runs, rules, root, projectId } = await withCheck({ ...lints, when: 'merge' })
  await send(chat, 'Go')
  await turn({ 'src/a.js': 'bad\n' })
  await once(chat, 'turnEnded')
  expect(runs()).toEqual([])
  const results = await rules.passes.beforeMerge({ projectId, tree: root, changed: ['src/a.js'] })
  expect(results).toMatchObject([{ outcome: 'failed' }])
})

test('a running command shows its output, and Stop ends all that it started', async () => {
  const { chat, send, turn, receipt, kernel } = await withCheck({
    kind: 'passes',
    pattern: '/bin/sleep 600 & echo $!; wait',
  })
  const shown = () =>
    kernel.features.flatMap(({ view }) => view?.state?.(chat).checking?.output ?? []).join('')
  await send(chat, 'Go')
  await turn({ 'src/a.js': 'new\n' })
  while (shown() === '') await once(chat, 'state')
  const pid = shown()
  await kernel.turns.stop(chat)
  expect([receipt()?.commands, shown()]).toMatchObject([[{ outcome: 'stopped' }], ''])
  // An orphan may stay listed for a while, as a zombie.
  await expect
    .poll(() => spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout.toString().trim())
    .toMatch(/^(Z.*)?$/)
})

test('a command that does not end fails at its time limit', async () => {
  const options = { environment: {}, seconds: 0.05 }
  const run = await runCommand('trap "exit 0" TERM; /bin/sleep 600 & wait', [], scratchTree(), options)
  expect(run).toMatchObject({ outcome: 'failed', output: expect.stringContaining('did not end within') })
})

test('a file that must change too is asked for once', async () => {
  const { chat, send, turn, receipt } = await withCheck({ kind: 'together', pattern: 'CHANGELOG.md' })
  for (const [answer, broken] of [
    [{ 'src/b.js': 'b\n' }, 1],
    [{ 'CHANGELOG.md': 'New\n' }, 0],
  ] as const) {
    await send(chat, 'Go')
    await turn({ 'src/a.js': `${broken}\n` })
    expect(await turn(answer)).toMatch(/Keep it tidy.*"CHANGELOG.md" must change together.*src\/a.js/s)
    await once(chat, 'turnEnded')
    expect([chat.stored.data.queue, receipt()?.broken.length ?? 0]).toEqual([[], broken])
  }
})

test('a forbidden command is refused behind any wrapper, and not where it is only quoted', async () => {
  const { chat, send, nextTurn } = await withCheck({ kind: 'command', pattern: 'git log' })
  await send(chat, 'Go')
  const turn = await nextTurn()
  for (const command of [
    'git log',
    'ls && git -C . log -1',
    'env A=1 timeout 5 git log',
    'bash -c "git log"',
    'echo $(git log)',
  ])
    expect(await turn.use('Bash', { command })).toMatchObject({
      message: expect.stringMatching(/Refused by a rule.*Keep it tidy/s),
    })
  const use = { id: 'quoted', calls: [{ tool: 'Bash', input: { command: 'echo "git log"' } }] }
  expect((await turn.host.beforeTool(use)).action).not.toBe('deny')
})
