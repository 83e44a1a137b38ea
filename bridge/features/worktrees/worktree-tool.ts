import { join } from 'node:path'
import { z } from 'zod'
import { notice } from '#core/chat/orchestration/delivery'
import { someOf } from '#core/text/lists'
import { lossOf } from '#core/worktrees/words'
import { messageOf } from '#core/text/message-of'
import { statusOf } from '../../git/worktrees/listings'
import { refuseLocked, removeFolder } from '../../git/worktrees/removal'
import { nameOf, repositoryOf, type Worktree } from '../../git/worktrees/repository'
import { review } from '../../git/worktrees/review'
import { defineTool } from '../../mcp/tool'
import type { Chat } from '../../chats/chat'
import { askQuestions, whileResponding } from '../../chats/questions'
import type { Turn } from '../../chats/turn'
import { moveChat } from './moving'
import { keptHiddenEdits, reviewBeforeRemoval } from './finishing'
import { refuseWhileAtWork } from '../../chats/idle-trees'
import { gainedInFolder } from '../../chats/permissions/folder-gains'
import type { WithWorktrees } from './worktrees'

interface Caller {
  chat: Chat
  needs: WithWorktrees
}

/** Chats that went on by themselves since the person last wrote. Each may do so once, so that none can loop. */
export const wentOn = new WeakSet<Chat>()
/** Worktrees to remove when the turn ends, since the CLI runs in the folder until then. */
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
    const { chat, needs } = caller
    if (action === 'list') return list(caller)
    if (chat.permissions.current.mode === 'plan') throw new Error('Worktrees cannot be changed in plan mode.')
    const denial = needs.gate.denialOf(chat, {
      tool: 'Write',
      input: { file_path: join(chat.project.path, '.vibing/worktrees') },
    })
    if (denial) throw new Error(`This chat may not change worktrees. ${denial}`)
    if (action === 'finish') return finish(caller, name)
    const worktree = await needs.worktrees[action === 'create' ? 'create' : 'find'](
      chat.projectId,
      name.trim(),
    )
    return stay ? `${nameOf(worktree)} is in ${worktree.path}` : enter(caller, worktree, next)
  },
)

async function list({ chat, needs }: Caller): Promise<string> {
  const repository = await repositoryOf(needs, chat.projectId)
  const current = chat.worktree ?? repository.root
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

async function enter({ chat, needs }: Caller, worktree: Worktree, next: string | undefined): Promise<string> {
  await askIfElsewhere({ chat, needs }, 'attach', worktree.path)
  moveChat(needs.chats, chat, worktree.path)
  const moved = `From the next turn on, this chat works in ${worktree.path}, on ${nameOf(worktree)}. Until then your tools run in the old folder, so change no files: end this turn.`
  if (!next?.trim() || wentOn.has(chat)) return moved
  wentOn.add(chat)
  const goOn = notice(`This chat now works in ${nameOf(worktree)}. You asked to go on there with: ${next}`)
  needs.deliveries.queue(chat, goOn)
  return `${moved} The next one starts by itself.`
}

async function finish({ chat, needs }: Caller, name: string): Promise<string> {
  const { turn } = chat
  if (!turn) throw new Error('A worktree can be finished only during a turn.')
  const path = name ? (await needs.worktrees.find(chat.projectId, name)).path : chat.worktree
  const now = await needs.worktrees.change(chat.projectId, async () => {
    const opened = await needs.worktrees.open(chat, path)
    refuseLocked(opened.worktree)
    refuseWhileAtWork(needs, chat, [opened.worktree.path], chat)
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
  await askIfElsewhere({ chat, needs }, 'finish', path)
  if (now.unkept.length > 0 && !(await mayDelete(chat, now.name, lossOf(now))))
    return `The user keeps ${now.name}.`
  toRemove.set(turn, [...(toRemove.get(turn) ?? []), { path, agreed: now.unkept }])
  return `The folder of ${now.name} is removed when this turn ends. The branch stays, with ${now.commits} commits that ${now.base} lacks.`
}

async function askIfElsewhere({ chat, needs }: Caller, action: string, folder: string): Promise<void> {
  if (gainedInFolder(needs, chat, folder).length === 0) return
  const reason = `The worktree in ${folder} lies outside the project's folder.`
  await needs.gate.askPerson(chat, 'mcp__vibing-nvim__nvim_worktree', { action, name: folder }, reason)
}

async function mayDelete(chat: Chat, name: string, loss: string): Promise<boolean> {
  const question = {
    question: `Remove the worktree ${name}? ${loss}`,
    options: [{ label: 'Remove it' }, { label: 'Keep it' }],
  }
  const answers = await whileResponding(chat, (signal) => askQuestions(chat, [question], signal))
  return answers?.[0] === 'Remove it'
}

export async function removeFinished(needs: WithWorktrees, chat: Chat, turn: Turn): Promise<void> {
  for (const { path, agreed } of toRemove.get(turn) ?? []) {
    try {
      await needs.worktrees.change(chat.projectId, async ({ root }) => {
        const opened = await needs.worktrees.open(chat, path)
        refuseWhileAtWork(needs, chat, [path], chat)
        if ((await reviewBeforeRemoval(needs, opened, agreed)).isDirty)
          throw new Error('It has uncommitted work.')
        const wasIn = chat.worktree === path
        const heldMore = await removeFolder(opened)
        if (wasIn) moveChat(needs.chats, chat, root, path)
        turn.note(`The worktree of ${nameOf(opened.worktree)} was removed. Its branch stays.`)
        if (heldMore) turn.note(keptHiddenEdits)
      })
    } catch (error) {
      turn.note(`The worktree in ${path} was kept. ${messageOf(error)}`)
    }
  }
}
