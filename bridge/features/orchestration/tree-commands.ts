import { fenced } from '#core/chat/fences'
import { Forest, type TreeNode } from '#core/chat/orchestration/tree'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { counted } from '#core/text/numbers'
import type { Chat } from '../../chats/chat'
import type { InProject, ProjectCommand } from '../../chats/command'
import { cancel } from './cancelling'
import type { OrchestrationNeeds } from './needs'

function chatMeant(context: InProject<OrchestrationNeeds>, path: string): Chat {
  if (path !== '') return context.addresses.atPath(context.projectId, path)
  if (!context.chat) throw new Error("Open a chat first, or give a chat file's path.")
  return context.chat
}

export const tree: ProjectCommand<OrchestrationNeeds> = {
  name: 'tree',
  needsChat: false,
  run(context, path) {
    const { chats, addresses } = context
    const chat = chatMeant(context, path)
    const stateOf = (summary: ChatSummary | undefined) => {
      if (!summary) return '[missing]'
      if (!chats.ifOpen(summary.id) && summary.status === 'idle') return '[not open]'
      return `(buffer ${addresses.bufnrOf(chat, summary)}) [${summary.status}]`
    }
    const line = (node: TreeNode<ChatSummary>) => {
      const start = `${node.branches}${node.path}`
      if (node.isRepeat) return `${start} (shown above)`
      return `${start} ${stateOf(node.chat)}${node.task ? ` ${node.task}` : ''}${node.path === chat.shownPath ? ' ←' : ''}`
    }
    const drawn = new Forest(chats.list(chat.projectId)).treeOf(chat.shownPath).map(line).join('\n')
    return { markdown: `# Orchestration tree\n\n${fenced(drawn)}` }
  },
}

export const cancelTree: ProjectCommand<OrchestrationNeeds> = {
  name: 'cancel-tree',
  needsChat: false,
  async run(context, path) {
    const { chats } = context
    const chat = chatMeant(context, path)
    const below = new Forest(chats.list(chat.projectId)).below(chat.shownPath)
    const stopped = await cancel(
      context,
      below.flatMap((node) => chats.library.withId(node.chat?.id ?? '') ?? []),
    )
    return {
      message: stopped === 0 ? 'None of these chats was working.' : `Stopped ${counted(stopped, 'chat')}.`,
    }
  },
}
