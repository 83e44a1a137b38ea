import { execFileSync } from 'node:child_process'
import { appendFileSync, copyFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { diffOf } from '../../bridge/features/changes/diff-text'
import { CallWatch } from '../../bridge/git/calls/call-watch'
import { netChanges } from '../../bridge/git/calls/net-changes'
import { Git } from '../../bridge/git/git'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { Machine } from '../support/machine'
import { use } from '../support/script'
import { sizeRows } from './change-sizes'
import { interleave, timed, type Row } from './row'
import { faster } from './targets'

const pathOf = (at: number) => `packages/p${at % 50}/module${Math.floor(at / 1000)}/file${at}.ts`
const codeOf = (at: number) =>
  Array.from({ length: 60 }, (_, line) => `export const v${line} = compute(${at}, ${line})\n`).join('')

async function withRepository(files: number, measure: (machine: Machine) => Promise<Row[]>): Promise<Row[]> {
  const machine = await Machine.create()
  try {
    machine.git('config', 'gc.auto', '0')
    for (let at = 0; at < files; at++) machine.write(pathOf(at), codeOf(at))
    // Git rereads files that are as new as its index.
    await delay(1100)
    machine.commit('Code')
    machine.git('gc', '-q')
    return await measure(machine)
  } finally {
    await machine.dispose()
  }
}

/** The time is all that a turn waits for: each call's two looks, and the list of changes at its end. */
async function diffRows({ project, data, env, root }: Machine): Promise<Row[]> {
  const watch = new CallWatch(join(data, 'bench'))
  const caller = { id: 'bench', root: project, environment: env, isOurs: () => false }
  const edit = () => appendFileSync(join(project, pathOf(0)), 'more\n')
  const command = { id: 'call', named: [], trees: [project] }
  const ours = (count: number) => () =>
    timed(async () => {
      for (let at = 0; at < count; at++) {
        await watch.open(caller, command)
        edit()
        await watch.close(caller, command.id)
      }
      const { steps } = watch.recordingOf(caller.id)!
      await watch.fetch(caller, steps)
      for (const { before, after } of await netChanges(watch.store, steps)) {
        const [from, to] = [before, after].map((side) => side && { ...side, path: pathOf(0) })
        diffOf(watch.store, { before: from, after: to }, true)
      }
      watch.finish(caller.id, steps.length)
    })
  // A copy of the project's index, which knows the unchanged files.
  const keptIndex = join(root, 'kept-index')
  copyFileSync(join(project, '.git/index'), keptIndex)
  const onKeptIndex = new Git(project, { ...env, GIT_INDEX_FILE: keptIndex })
  let tree = ''
  async function snapshot(): Promise<string> {
    const added = await onKeptIndex.text(['add', '-Av'])
    return added || !tree ? (tree = (await onKeptIndex.text(['write-tree'])).trim()) : tree
  }
  const twoSnapshots = () =>
    timed(async () => {
      const before = await snapshot()
      for (let at = 0; at < 10; at++) edit()
      await onKeptIndex.text(['diff-tree', '-r', '-M', '--raw', '--numstat', before, await snapshot()])
    })
  const index = join(root, 'fresh-index')
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: project, env: { ...env, GIT_INDEX_FILE: index } })
      .toString()
      .trim()
  function snapshot(): string {
    rmSync(index, { force: true })
    git('add', '-A')
    return git('write-tree')
  }
  const theirs = () =>
    timed(() => {
      const before = snapshot()
      edit()
      git('diff', before, snapshot())
    })
  const baseline = '`git add -A` and `write-tree` on a fresh index, before and after; `git diff`'
  const note = `The first, which reads the tree: ${Math.round(await ours(1)())} ms`
  return [
    {
      work: 'Diff of a turn that ran a command, 50,000 files',
      baseline,
      target: faster(5),
      note,
      ...(await interleave(1, ours(1), theirs)),
    },
    {
      work: "Watching each of a turn's 10 commands, 50,000 files",
      baseline: 'Two git snapshots on a kept index for the whole turn, as in version 0.1',
      target: faster(1),
      ...(await interleave(3, ours(10), twoSnapshots)),
    },
  ]
}

async function revertRows(machine: Machine): Promise<Row[]> {
  await machine.vibeward('trust')
  const client = await AppClient.pair(await machine.startBridge())
  const chat = await ChatDriver.create(client)
  await chat.command('permission', 'bypassPermissions')
  const rows: Row[] = []
  for (const count of [1, 1000]) {
    const paths = Array.from({ length: count }, (_, at) => pathOf(at)).join(' ')
    machine.write('.vibing/turn.sh', `perl -pi -e 's/v30 =/v30 = 1 +/' ${paths}`)
    machine.model.on('Change', use('Bash', { command: 'sh .vibing/turn.sh' }))
    await chat.turn('Change')
    const { patch } = chat.turns.at(-1).changes
    async function ours(): Promise<number> {
      const time = await timed(() => chat.command('revert', JSON.stringify({ patch, commands: 'revert' })))
      await chat.command('unrevert', JSON.stringify({ patch }))
      return time
    }
    async function theirs(): Promise<number> {
      const time = await timed(() => machine.git('apply', '--reverse', patch))
      machine.git('apply', patch)
      return time
    }
    rows.push({
      work: `Revert ${count === 1 ? 'a file' : '1,000 files'}`,
      baseline: '`git apply --reverse`, which keeps no undo and syncs nothing',
      ...(await interleave(count === 1 ? 7 : 1, ours, theirs)),
    })
  }
  client.socket.terminate()
  return rows
}

export async function changeRows(): Promise<Row[]> {
  return [
    ...(await withRepository(50_000, async (machine) => [
      ...(await diffRows(machine)),
      ...(await revertRows(machine)),
    ])),
    ...(await sizeRows()),
  ]
}
