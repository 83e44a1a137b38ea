import { resolve } from 'node:path'
import { counted } from '#core/text/numbers'
import { backUp } from '../backup/back-up'
import { restore as restoreInto } from '../backup/restore'
import { openDataFolder } from '../base/data-folder'
import { expandHome } from '../base/paths'
import { connectToBridge } from '../base/local-client'
import { whileNoBridgeStarts } from '../server/start-lock'

const listed = (heading: string, lines: string[]) =>
  lines.length > 0 && console.log([heading, ...lines].join('\n  '))

export async function backup(file: string): Promise<void> {
  const { projects, chats, missing, problems } = await backUp(openDataFolder().path, resolve(file))
  console.log(`Backed up ${counted(projects, 'project')} and ${counted(chats, 'chat')} to ${resolve(file)}`)
  listed('The folder of these is gone, so their maps are in it but not their chats:', missing)
  listed('These worktrees are not in it:', problems)
  if (problems.length > 0) process.exitCode = 1
}

export async function restore(file: string, options: { trust?: boolean; moved?: string }): Promise<void> {
  const moved = options.moved === undefined ? undefined : movedFrom(options.moved)
  const data = openDataFolder()
  const done = await whileNoBridgeStarts(data, async () => {
    const bridge = await connectToBridge(data.localSocket)
    bridge?.close()
    if (bridge) throw new Error('Vibeward is running. Run "vibeward stop", then restore.')
    return restoreInto(data.path, resolve(file), { trust: options.trust, moved })
  })
  const what = `${counted(done.records, 'map record')} and ${counted(done.chats, 'chat')}`
  console.log(`Restored ${what} from the backup of ${new Date(done.madeAt).toLocaleString()}.`)
  listed('These chats differ from the ones here, and were put beside them:', done.beside)
  listed('These files have changed since, and were left as they are:', done.changed)
  listed('These worktrees can be brought back with "Restore a discarded worktree":', done.worktrees)
  listed('If this backup is your own, restore again with --trust to also get:', done.heldBack)
  for (const problem of done.problems) console.error(problem)
  if (done.problems.length > 0) process.exitCode = 1
}

function movedFrom(option: string): { from: string; to: string } {
  const [, from, to] = /^([^=]+)=(.+)$/.exec(option) ?? []
  if (!from || !to) throw new Error('Give --moved as OLD=NEW, such as --moved /home/me/code=~/code.')
  return { from: expandHome(from), to: resolve(expandHome(to)) }
}
