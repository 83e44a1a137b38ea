import { resolve } from 'node:path'
import { z } from 'zod'
import { fieldTimeOf } from '#core/chat/time'
import { Forest } from '#core/chat/orchestration/tree'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { backends } from '../../agents/backends'
import type { Chat } from '../../chats/chat'
import { lastSize } from '../../chats/last-size'
import { conflictsAmong } from './conflicts'
import { answerApproval } from './delegation'
import { sendToChat } from './messaging'
import { amendWatch } from './watches'
import { createWorker } from './workers'
import type { StoredChat } from '../../chats/storage/stored-chat'
import { readHead } from '../../chats/storage/library'
import { Sidecar } from '../../chats/storage/sidecar'
import { expandHome, realPath } from '../../base/paths'
import { defineTool } from '../../mcp/tool'
import { describeAsk } from '#core/chat/asks/describe-ask'
import type { InChat } from '../../chats/command'
import type { OrchestrationNeeds } from './needs'

// vibing.nvim's `rpc_port`, `from_bufnr` and `sender` arguments are ignored: the caller is always the session's own
// chat.

type Caller = InChat<OrchestrationNeeds>

const target = {
  file_path: z.string().optional().describe("The chat's file, from the project's root"),
  bufnr: z.number().int().min(0).optional().describe('Instead of file_path'),
}
const task = z.string().max(300).optional().describe('Its assignment in one line, kept in your frontmatter')

function chatNamed(context: Caller, { file_path, bufnr }: { file_path?: string; bufnr?: number }): Chat {
  if (!file_path === !bufnr) throw new Error('Name the chat by either file_path or bufnr.')
  const chat = file_path
    ? context.addresses.atPath(context.chat.projectId, file_path)
    : context.addresses.atBufnr(context.chat, bufnr ?? 0)
  if (!chat) throw new Error(`Buffer ${bufnr} is not a chat. nvim_chat_list shows the chats.`)
  return chat
}

/** The open chats, and those in the caller's tree: an idle chat closes by itself. */
function chatsInView({ chat: caller, chats }: Caller) {
  const all = chats.list(caller.projectId)
  const forest = new Forest(all)
  const inTree = new Set(forest.treeOf(caller.shownPath).map(({ path }) => path))
  // Where several chats gave one a task, the caller's own is told.
  const links = [...all, ...all.filter(({ id }) => id === caller.id)].flatMap(
    ({ orchestrated }) => orchestrated ?? [],
  )
  const tasks = new Map(links.flatMap((link) => (link.task ? [[link.path, link.task]] : [])))
  return all
    .filter(({ id, path }) => chats.ifOpen(id) ?? inTree.has(path))
    .map((summary) => {
      const open = chats.ifOpen(summary.id)
      const { frontmatter } = open?.file ?? readHead(resolve(caller.project.path, summary.path))
      const workingDir = frontmatter.text('working_dir')
      const cwd = open?.cwd ?? resolve(caller.project.path, expandHome(workingDir ?? '.'))
      return { ...summary, open, task: tasks.get(summary.path), workingDir, cwd: realPath(cwd) ?? cwd }
    })
}

/** Read from the sidecar, since opening the chat would ask its unanswered approvals again. */
const lastRecordedSize = (stored: StoredChat | undefined) =>
  stored && new Sidecar(stored.folder).turns.findLast(({ usage }) => usage)?.usage?.context

const named = (context: Caller, chat: Pick<ChatSummary, 'id' | 'path'>) => ({
  bufnr: context.addresses.bufnrOf(context.chat, chat),
  file_path: chat.path,
})

export const chatTools = [
  defineTool(
    'nvim_chat_create',
    "Make an empty worker chat with this chat's permissions. Start it with nvim_chat_send_message.",
    {
      working_dir: z.string().optional().describe("An existing folder or worktree, from the project's root"),
      task,
      delegated_scope: z
        .array(z.string().max(1000))
        .max(50)
        .optional()
        .describe('Patterns such as Bash(npm:*) that you may approve for it, if the user agrees'),
      agent: z
        .string()
        .optional()
        .describe(`${backends.map(({ id }) => id).join(' or ')}; by default as this chat`),
      model: z.string().optional(),
      position: z
        .enum(['back', 'current', 'right', 'left', 'top', 'bottom'])
        .default('back')
        .describe('In Neovim'),
    },
    async ({ working_dir, delegated_scope, position, ...rest }, context: Caller) => {
      const wanted = { ...rest, workingDir: working_dir, delegatedScope: delegated_scope }
      const worker = await createWorker(context, context.chat, wanted)
      return JSON.stringify({
        // The worker exists by now, so a failure to show it in Neovim does not fail the call.
        bufnr: await context.addresses
          .show(context.chat, worker, position)
          .catch(() => context.addresses.bufnrOf(context.chat, worker)),
        file_path: worker.shownPath,
        working_dir: worker.field('working_dir'),
        position,
        saved: true,
      })
    },
  ),
  defineTool(
    'nvim_chat_send_message',
    'Start a turn in another chat of this project: a brief for a worker, or a report to your orchestrator. It returns at once. Reports and notices wake you after your turn ends, so do not poll.',
    {
      message: z.string(),
      ...target,
      queue_if_busy: z.boolean().optional().describe('Deliver it once that chat is free, instead of failing'),
      task,
    },
    async (args, context: Caller) => {
      const chat = chatNamed(context, args)
      const outgoing = { text: args.message, task: args.task, queueIfBusy: args.queue_if_busy }
      const why = await sendToChat(context, context.chat, chat, outgoing)
      const to = named(context, { id: chat.id, path: chat.shownPath })
      return JSON.stringify({ success: true, ...to, queued: why !== undefined, reason: why })
    },
  ),
  defineTool(
    'nvim_chat_answer_approval',
    "Answer the tool approval that your worker waits on, as far as the user's settings and its delegated_scope let you.",
    { action: z.enum(['allow_once', 'deny_once', 'allow_for_session', 'deny_for_session']), ...target },
    (args, context: Caller) =>
      `Answered ${args.action}:\n${answerApproval(context, context.chat, chatNamed(context, args), args.action)}`,
  ),
  defineTool(
    'nvim_chat_list',
    "This project's open chats and all in this chat's tree, with status and task. idle does not mean that it succeeded.",
    {},
    (_, context: Caller) => {
      const { chats } = context
      const listed = chatsInView(context).map(({ open, ...chat }) => {
        const [ask] = open?.asks.all ?? []
        if (ask) amendWatch(context.chat.stored, chat.id, { toldOf: ask.id })
        return {
          ...named(context, chat),
          is_this_chat: chat.id === context.chat.id || undefined,
          chat_status: chat.status,
          asks: ask && describeAsk(ask).slice(0, 4000),
          agent: chat.agent,
          working_dir: chat.workingDir,
          context_size: open ? lastSize(open)?.tokens : lastRecordedSize(chats.library.withId(chat.id)),
          updated_at: fieldTimeOf(new Date(chat.updatedAt)),
          orchestrated_by: chat.orchestratedBy ?? [],
          task: chat.task,
        }
      })
      return JSON.stringify({ chats: listed })
    },
  ),
  defineTool(
    'nvim_chat_conflicts',
    "Files changed in two or more chats' worktrees.",
    {},
    async (_, context: Caller) => {
      const found = await conflictsAmong(context, context.chat.projectId, chatsInView(context))
      return JSON.stringify({
        ...found,
        conflicts: found.conflicts.map(({ file, chats }) => ({
          file,
          chats: chats.map((chat) => named(context, chat)),
        })),
        skipped: found.skipped.map(({ chat, reason }) => ({ ...named(context, chat), reason })),
      })
    },
  ),
]
