import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as after } from 'node:timers/promises'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { Machine } from '../support/machine'
import { interleave, timed, type Row } from './row'
import { and, faster, slowerBy } from './targets'

const rounds = 3

export const worktreeRows = async (): Promise<Row[]> => [...(await branchRows()), await listRow()]

async function onMachine<Result>(work: (machine: Machine, client: AppClient) => Promise<Result>) {
  const machine = await Machine.create()
  try {
    await machine.vibeward('trust')
    const client = await AppClient.pair(await machine.startBridge())
    return await work(machine, client).finally(() => client.socket.terminate())
  } finally {
    await machine.dispose()
  }
}

function branchRows(): Promise<Row[]> {
  return onMachine(async (machine, client) => {
    const { projectId } = client
    const fileAt = (at: number) => `src/${at % 100}/${at}.js`
    for (let at = 0; at < 10_000; at++) machine.write(fileAt(at), `export const n = ${at}\n`.repeat(40))
    machine.git('config', 'gc.auto', '0')
    machine.commit('Grow')
    let [count, chat] = [0, undefined as unknown as ChatDriver]

    async function startTicket(): Promise<number> {
      const [draft, began] = [`Ticket ${++count}.`, performance.now()]
      let took = 0
      machine.model.on(draft, () => ((took ||= performance.now() - began), { text: 'Done.' }))
      const { id } = await client.call('tickets.createChat', {
        projectId,
        ticketId: 'one',
        draft,
        worktreeFor: draft,
      })
      chat = await ChatDriver.open(client, id)
      await chat.send(draft, { base: draft })
      await chat.until(() => chat.turns.length > 0)
      await chat.idle()
      await chat.call('worktree')
      return took
    }
    const rows: Row[] = [
      {
        work: 'From a ticket to the first model request, in a new worktree of 10,000 files',
        baseline: '`git worktree add`',
        ...(await interleave(rounds, startTicket, () =>
          timed(() => machine.git('worktree', 'add', '-q', `../bare-${count}`)),
        )),
        target: slowerBy(1.5),
      },
    ]

    const tree = join(machine.project, chat.state.workingDir)
    const diff = () => timed(() => machine.git('-C', tree, 'diff', '--output=/dev/null', 'main'))
    /** The list of files, and the first one's diff. */
    const open = (recent: boolean) => () =>
      timed(async () => {
        const { before, after, files } = await chat.call('worktree', { recent })
        await chat.call('worktreeDiff', { before, after, path: files[0].path })
      })
    for (const changed of [20, 2000]) {
      for (let at = 0; at < changed; at++)
        machine.write(join(tree, fileAt(at)), `export const m = ${at}\n`.repeat(40))
      // Git rereads files that are as new as the index, on both sides, until it is refreshed.
      machine.git('-C', tree, 'status', '--porcelain')
      await chat.turn('Hello')
      await chat.call('worktree')
      const what = `a branch's review, ${changed.toLocaleString('en')} changed files of 10,000`
      const against = { baseline: '`git diff`', target: slowerBy(2) }
      rows.push(
        {
          work: `Open ${what}, as the last turn left it`,
          ...against,
          ...(await interleave(5, open(true), diff)),
        },
        { work: `Take afresh ${what}`, ...against, ...(await interleave(5, open(false), diff)) },
      )
    }
    return rows
  })
}

/** A `git` ahead of the real one on the bridge's PATH counts its runs. */
function listRow(): Promise<Row> {
  return onMachine(async (machine, client) => {
    const { projectId } = client
    const trees: string[] = []
    for (let at = 0; at < 20; at++) {
      const { openChat } = await client.call('chats.command', {
        projectId,
        name: 'worktree-new',
        argument: `side-${at}`,
      })
      trees.push(`.vibing/worktrees/side-${at}`)
      machine.write(`${trees[at]}/src/greet.js`, `// ${at}\n`)
      await client.call('chat.worktree', { id: openChat })
    }
    const list = (): Promise<ChatSummary[]> => client.call('chats.list', { projectId })
    while (!(await list()).every(({ work }) => work?.overlaps?.length === 19)) await after(100)

    const runs = join(machine.root, 'git-runs')
    machine.write(runs, '')
    const counting = `#!/bin/sh\necho "$*" >> '${runs}'\nPATH=/usr/bin:/bin exec git "$@"\n`
    writeFileSync(join(machine.root, 'bin/git'), counting, { mode: 0o755 })
    const [ours, theirs]: number[][] = [[], []]
    for (let second = 0; second < 5; second++) {
      ours.push(await timed(list))
      await after(1000)
    }
    const count = machine.read(runs).split('\n').length - 1
    machine.git('commit', '-q', '--allow-empty', '-m', 'Move the base')
    // So that a count of none cannot come from a counter that sees nothing.
    while (!machine.read(runs).includes('merge-base')) await after(100)
    await machine.stopBridge()
    rmSync(join(machine.root, 'bin/git'))
    for (let round = 0; round < rounds; round++)
      theirs.push(
        await timed(() => trees.forEach((tree) => machine.git('-C', tree, 'diff', '--shortstat', 'main'))),
      )
    return {
      work: "List twenty branches' rows, with their sizes and overlaps",
      baseline: '`git diff --shortstat` in each',
      ours,
      theirs,
      target: and(faster(1), 'no git process while nothing changes', count === 0),
      note: `${count} git processes in 5 s`,
    }
  })
}
