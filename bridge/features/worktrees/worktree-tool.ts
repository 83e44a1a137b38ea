import { join } from 'node:path'
import { z } from 'zod'
import { notice } from '#core/chat/orchestration/delivery'
import { lossOf, someOf } from '#core/chat/commands/worktree-words'
import { messageOf } from '#core/text/message-of'
import { refuseLocked, removeFolder } from '../../git/worktrees/removal'
import { nameOf, type Worktree } from '../../git/worktrees/repository'
import { review, statusOf } from '../../git/worktrees/review'
import { defineTool } from '../../mcp/tool'
import type { Chat } from '../../chats/chat'
import type { Engine } from '../../chats/engine'
import { askPerson, powersOfFolder } from '../orchestration/authority'
import { asMessage } from '../orchestration/post'
import { askQuestions, whileResponding } from '../../chats/turns/session-host'
import type { Turn } from '../../chats/turns/turn'
import { moveChat, worktreeOf } from './chat-worktree'
import { lastLook, refuseWhileAtWork } from './finishing'

interface Caller {
  chat: Chat
  engine: Engine
}

/** Once until the person next writes, so that a chat cannot keep itself going. */
export const wentOn = new WeakSet<Chat>()
/** The CLI runs in the folder until its turn is over. */
const toRemove = new WeakMap<Turn, { path: string; agreed: string[] }[]>()

export const worktreeTool = defineTool(
  'nvim_worktree',
  'List, create or finish git worktrees, or attach this chat to one.',
  {
    action: z.enum(['list', 'create', 'attach', 'finish']),
    name: z.string().default('').describe('A branch'),
    stay: z.boolean().optional().describe('Create without moving this chat'),
    next: z.string().optional().describe('A task to go on with there'),
  },
  async ({ action, name, stay, next }, caller: Caller) => {
    const { chat, engine } = caller
    if (action === 'list') return list(caller)
    if (chat.powers.permissions.mode === 'plan') throw new Error('Worktrees cannot be changed in plan mode.')
    const denial = engine.gate.denialOf(chat, {
      tool: 'Write',
      input: { file_path: join(chat.project.path, '.vibing/worktrees') },
    })
    if (denial) throw new Error(`This chat may not change worktrees. ${denial}`)
    if (action === 'finish') return finish(caller, name)
    const worktree = await engine.worktrees[action === 'create' ? 'create' : 'find'](
      chat.projectId,
      name.trim(),
    )
    return stay ? `${nameOf(worktree)} is in ${worktree.path}` : enter(caller, worktree, next)
  },
)

async function list({ chat, engine }: Caller): Promise<string> {
  const repository = await engine.worktrees.repositoryOf(chat.projectId)
  const current = worktreeOf(chat) ?? repository.root
  const lines = (await repository.worktrees()).map(async ({ path, branch = '(no branch)', isMain }) => {
    const [changed, base] = await Promise.all([
      statusOf(repository.in(path)),
      repository.recordedBase(branch),
    ])
    const facts = [
      isMain && 'the project',
      base && `from ${base}`,
      `${changed.length} uncommitted`,
      path === current && 'this chat',
    ]
    return `${branch} ${path} (${facts.filter(Boolean).join(', ')})`
  })
  return (await Promise.all(lines)).join('\n')
}

async function enter(
  { chat, engine }: Caller,
  worktree: Worktree,
  next: string | undefined,
): Promise<string> {
  await askIfElsewhere({ chat, engine }, 'attach', worktree.path)
  moveChat(chat, worktree.path)
  const moved = `From the next turn on, this chat works in ${worktree.path}, on ${nameOf(worktree)}. Until then your tools run in the old folder, so change no files: end this turn.`
  if (!next?.trim() || wentOn.has(chat)) return moved
  wentOn.add(chat)
  const goOn = notice(`This chat now works in ${nameOf(worktree)}. You asked to go on there with: ${next}`)
  chat.remember({ queue: [...chat.memory.data.queue, asMessage(goOn)] })
  engine.orchestration.post.expect(chat.id)
  return `${moved} The next one starts by itself.`
}

async function finish({ chat, engine }: Caller, name: string): Promise<string> {
  const { turn } = chat
  if (!turn) throw new Error('A worktree can be finished only during a turn.')
  const path = name ? (await engine.worktrees.find(chat.projectId, name)).path : worktreeOf(chat)
  const now = await engine.worktrees.change(chat.projectId, async () => {
    const opened = await engine.worktrees.open(chat, path)
    refuseLocked(opened.worktree)
    refuseWhileAtWork(engine, chat, [opened.worktree.path], chat)
    if (!opened.worktree.branch)
      throw new Error('It is on no branch, so its commits would be lost. Make a branch first.')
    return review(opened)
  })
  if (!path || now.isDirty) {
    const files = someOf(now.files.filter(({ uncommitted }) => uncommitted).map((file) => file.path))
    throw new Error(
      `${now.name} has uncommitted work, and was kept. Ask the user what to do with it. ${files}`,
    )
  }
  await askIfElsewhere({ chat, engine }, 'finish', path)
  if (now.unkept.length > 0 && !(await mayDelete(chat, now.name, lossOf(now))))
    return `The user keeps ${now.name}.`
  toRemove.set(turn, [...(toRemove.get(turn) ?? []), { path, agreed: now.unkept }])
  return `The folder of ${now.name} is removed when this turn ends. The branch stays, with ${now.commits} commits that ${now.base} lacks.`
}

async function askIfElsewhere({ chat, engine }: Caller, action: string, folder: string): Promise<void> {
  if (powersOfFolder(engine, chat, folder).length === 0) return
  const reason = `The worktree in ${folder} lies outside the project's folder.`
  await askPerson(engine, chat, 'mcp__vibing-nvim__nvim_worktree', { action, name: folder }, reason)
}

async function mayDelete(chat: Chat, name: string, loss: string): Promise<boolean> {
  const question = {
    question: `Remove the worktree ${name}? ${loss}`,
    options: [{ label: 'Remove it' }, { label: 'Keep it' }],
  }
  const answers = await whileResponding(chat, (signal) => askQuestions(chat, [question], signal))
  return answers?.[0] === 'Remove it'
}

export async function removeFinished(engine: Engine, chat: Chat, turn: Turn): Promise<void> {
  for (const { path, agreed } of toRemove.get(turn) ?? []) {
    try {
      await engine.worktrees.change(chat.projectId, async ({ root }) => {
        const opened = await engine.worktrees.open(chat, path)
        refuseWhileAtWork(engine, chat, [path], chat)
        if ((await lastLook(engine, opened, agreed)).isDirty) throw new Error('It has uncommitted work.')
        const wasIn = worktreeOf(chat) === path
        await removeFolder(opened)
        if (wasIn) moveChat(chat, root, path)
        turn.note(`The worktree of ${nameOf(opened.worktree)} was removed. Its branch stays.`)
      })
    } catch (error) {
      turn.note(`The worktree in ${path} was kept. ${messageOf(error)}`)
    }
  }
}
