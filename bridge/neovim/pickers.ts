import { titleOfChat } from '#core/chat/titles'
import type { Head } from '#core/map/heads'
import { isOpen, ticketsOf } from '#core/map/plan'
import { ticketDraft } from '#core/map/ticket-draft'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { startedWords } from '#core/map/dependencies'
import { counted } from '#core/text/numbers'
import { workWords } from '#core/worktrees/work'
import { readChat } from '../chats/storage/chat-bytes'
import type { SpecMaps } from '../map/spec-maps'
import { statusWords } from './chat/look'
import type { Editor } from './editor'
import { ensureTrusted } from './trust'

const previewLength = 4000

/** The latest first, less those in which nothing was said. */
function chatsIn(editor: Editor): ChatSummary[] {
  return editor.needs.chats
    .list(editor.openProject().id)
    .filter((chat) => titleOfChat(chat, '') || chat.ticket)
    .sort((a, b) => b.updatedAt - a.updatedAt)
}

export function lastChatPath(editor: Editor): string | undefined {
  const { library } = editor.needs.chats
  const [last] = editor.knownProject() ? chatsIn(editor) : []
  const stored = last && library.find(last.id)
  return stored && library.pathOf(stored)
}

function chatLine(chat: ChatSummary): string {
  const facts = [titleOfChat(chat, 'New chat'), workWords(chat), statusWords[chat.status]]
  return `${chat.unread ? '●' : ' '} ${facts.filter(Boolean).join(' · ')}`
}

export async function pickChat(editor: Editor): Promise<void> {
  const { chats } = editor.needs
  const all = chatsIn(editor)
  if (all.length === 0) return editor.notify('This project has no chats yet. Start one with :VibingChat')
  const chosen = await editor.select('Chats', all, chatLine, ({ id }) => {
    const stored = chats.library.find(id)
    const end = stored ? readChat(chats.library.pathOf(stored)).text.slice(-previewLength) : ''
    return end.slice(Math.max(0, end.search(/^## /m)))
  })
  if (chosen) await editor.openChat(chosen.id)
}

export async function pickTicket(editor: Editor, maps: SpecMaps): Promise<void> {
  const { id: projectId, isRepository } = editor.openProject()
  const map = maps.of(projectId)
  const open = ticketsOf(map.heads).filter(isOpen)
  if (open.length === 0) return editor.notify('This project has no open tickets.')
  const draftOf = ({ id }: { id: string }) => ticketDraft(map.ticket(id)!, map.heads)
  const lineOf = ({ name, status, phaseId = '', dependsOn = [] }: Head<'ticket'>) => {
    const isBlocked = dependsOn.some((id) => open.some((other) => other.id === id))
    const facts = [
      name,
      status.replace('_', ' '),
      isBlocked && 'blocked',
      map.heads.get('phase', phaseId)?.name,
    ]
    return facts.filter(Boolean).join(' · ')
  }
  const ticket = await editor.select('Tickets', open, lineOf, draftOf)
  if (!ticket) return

  const all = chatsIn(editor)
  // A ticket that was started in Neovim stays To do until Review is answered, so having a chat counts as started.
  const unstarted = open.filter(
    ({ id, status }) => status === 'todo' && !all.some((chat) => chat.ticket === id),
  )
  const ways = [
    ...all
      .filter((chat) => chat.ticket === ticket.id)
      .map((chat) => ({ label: `Open its chat:${chatLine(chat)}`, chat })),
    { label: 'Start here' },
    ...(isRepository ? [{ label: 'Start in a worktree', worktreeFor: ticket.name }] : []),
    ...(isRepository && unstarted.includes(ticket)
      ? [{ label: 'Mark it, to start several', marks: true }]
      : []),
  ] as { label: string; chat?: ChatSummary; worktreeFor?: string; marks?: boolean }[]
  const way = ways.length === 1 ? ways[0] : await editor.select(ticket.name, ways)
  if (!way) return
  if (way.marks) return startSeveral(editor, unstarted, ticket, lineOf)
  if (way.chat) return editor.openChat(way.chat.id)
  if (way.worktreeFor) await ensureTrusted(editor, projectId)
  const wanted = { projectId, ticketId: ticket.id }
  const { id } = await editor.call('tickets.createChat', {
    ...wanted,
    draft: draftOf(ticket),
    worktreeFor: way.worktreeFor,
  })
  await editor.call('tickets.stopWaiting', wanted)
  await editor.openChat(id)
}

/** `vim.ui.select` picks one item, so the list comes back after each mark. */
async function startSeveral(
  editor: Editor,
  tickets: Head<'ticket'>[],
  first: Head<'ticket'>,
  lineOf: (ticket: Head<'ticket'>) => string,
): Promise<void> {
  const marked = new Set([first])
  for (;;) {
    const chosen = await editor.select('Mark tickets', ['start' as const, ...tickets], (item) =>
      item === 'start'
        ? `Start ${counted(marked.size, 'ticket')} in worktrees`
        : `[${marked.has(item) ? 'x' : ' '}] ${lineOf(item)}`,
    )
    if (!chosen) return
    if (chosen === 'start') break
    if (!marked.delete(chosen)) marked.add(chosen)
  }
  const { id: projectId } = editor.openProject()
  await ensureTrusted(editor, projectId)
  const ticketIds = [...marked].map(({ id }) => id)
  const done = await editor.call('tickets.start', { projectId, ticketIds })
  editor.notify(startedWords(done))
  if (done.problems.length > 0) editor.notify(done.problems.join(' '), 'WARN')
}
