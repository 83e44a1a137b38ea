import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { fakeBridge } from './fake-agent'
import type { Chat } from '../../bridge/chats/chat'
import { stateOf } from '../../bridge/chats/views/chat-state'

/** A fake bridge whose project is a repository. `script` runs in it before the first commit. */
export function repositoryBridge(script = '') {
  const bridge = fakeBridge()
  const { kernel, root, projectId } = bridge
  const env = { PATH: '/usr/bin:/bin', HOME: `${root}/..` }
  const shell = (text: string, cwd = root) =>
    execFileSync('sh', ['-ec', text], { cwd, env, encoding: 'utf8', stdio: 'pipe' })
  shell(`git config --global user.name Test; git config --global user.email test@example.com
    git config --global protocol.file.allow always; git init -qb main
    ${script}
    git add -A; git commit -qm Start`)
  const state = (chat: Chat) => stateOf(chat, kernel)

  async function branchOff(name = 'side'): Promise<Chat> {
    const chat = kernel.chats.get((await kernel.commands.run({ projectId }, 'worktree-new', name)).openChat!)
    chat.setFields({ agent: 'fake' })
    return chat
  }
  async function untilState(chat: Chat, holds: (now: ReturnType<typeof state>) => unknown) {
    while (!holds(state(chat))) await once(chat, 'state')
    return state(chat)
  }
  return {
    ...bridge,
    shell,
    state,
    branchOff,
    untilState,
    run: kernel.commands.run.bind(kernel.commands),
  }
}
