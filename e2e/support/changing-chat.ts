import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { CommandResult } from '../../core/protocol/chat-calls'
import { fakeBridge, until, type FakeTurn } from './fake-agent'

/** A chat whose fake agent really changes the files of a real repository. */
export async function changingChat(setUp: string) {
  const bridge = fakeBridge()
  const { kernel, root } = bridge
  const home = dirname(root)
  const env = {
    PATH: `${join(home, 'bin')}:${process.env.PATH}`,
    HOME: home,
    GIT_CONFIG_NOSYSTEM: '1',
  }
  writeFileSync(
    join(home, '.gitconfig'),
    '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n',
  )
  kernel.environments.remember(root, env)
  const shell = (script: string, cwd = root) =>
    execFileSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' })
  const read = (path: string) => readFileSync(resolve(root, path), 'utf8')
  function write(path: string, content: string | Buffer): void {
    mkdirSync(dirname(resolve(root, path)), { recursive: true })
    writeFileSync(resolve(root, path), content)
  }
  shell(`git init -q; echo .vibing > .git/info/exclude; ${setUp}`)

  async function newChat(fields: Record<string, string> = {}) {
    const chat = bridge.newChat()
    chat.setFields(fields)
    const run = (name: string, argument: object | string): Promise<CommandResult> =>
      kernel.commands.run(chat, name, typeof argument === 'string' ? argument : JSON.stringify(argument))
    await run('permission', 'bypassPermissions')

    function agentOf({ host }: FakeTurn) {
      async function use(tool: string, input: Record<string, unknown>, work: () => unknown) {
        const call = { id: randomUUID(), calls: [{ tool, input }] }
        const { action, reason } = await host.beforeTool(call)
        if (action === 'deny') throw new Error(reason)
        if (action === 'ask') await host.approve(call, new AbortController().signal)
        await work()
        await host.afterTool(call)
      }
      return {
        host,
        use,
        write: (path: string, content: string | Buffer) =>
          use('Write', { file_path: resolve(root, path) }, () => write(path, content)),
        bash: (command: string) => use('Bash', { command }, () => shell(command, chat.cwd)),
      }
    }

    /** Gives the turn's record. */
    async function turn(work: (agent: ReturnType<typeof agentOf>) => Promise<unknown>) {
      await bridge.send(chat, 'Go')
      const fake = await bridge.nextTurn()
      await work(agentOf(fake))
      fake.end()
      await until(chat, 'idle')
      const { key, changes } = chat.sidecar.turns.at(-1)!
      return { key, files: changes?.files ?? [], patch: changes?.patch ?? '' }
    }
    return { chat, run, turn }
  }
  return { ...bridge, ...(await newChat()), newChat, shell, read, write }
}
