import { createHash } from 'node:crypto'
import { findAskBlock, formatAsk } from '#core/chat/asks/ask-block'
import type { Ask } from '#core/chat/asks/asks'
import { readDraft } from '#core/chat/edits'
import type { Chat } from '../../chats/chat'

// An ask is answered by deleting the unwanted options. The quicker ways here do that deleting for the person.

export const alwaysInProject = 5

interface Option {
  row: number
  /** With its description. */
  from: number
  to: number
}

export function optionCount(ask: Ask): number {
  if (ask.kind === 'plan') return 2
  if (ask.kind === 'approval') return ask.onceOnly ? 4 : alwaysInProject
  return Math.min(9, Math.max(...ask.questions.map(({ options }) => options.length)))
}

/** An id for a list of unconfirmed permissions, so that a key press confirms only the list that the person saw. */
export function unconfirmedId(unconfirmed: string[]): string {
  return createHash('sha256').update(JSON.stringify(unconfirmed)).digest('hex').slice(0, 16)
}

/** The options that are left in the ask's block, question by question. */
function optionGroups({ file: { document } }: Chat): Option[][] {
  const { text, draft } = document
  const block = draft && findAskBlock(text.sliceString(draft.headerTo, draft.to))
  if (!draft || !block) return []
  const groups: Option[][] = [[]]
  const lastLine = text.lineAt(draft.headerTo + block.to).number
  for (let number = text.lineAt(draft.headerTo + block.from).number; number <= lastLine; number++) {
    const line = text.line(number)
    const group = groups.at(-1) ?? []
    const previous = group.at(-1)
    const to = Math.min(line.to + 1, text.length)
    if (/^(\d+\.|-) /.test(line.text)) group.push({ row: number - 1, from: line.from, to })
    else if (previous && line.text.startsWith('  ')) previous.to = to
    else if (previous) groups.push([])
  }
  return groups.filter((group) => group.length > 0)
}

function keepOnly(chat: Chat, group: Option[], kept: Option): void {
  const others = group.filter((option) => option !== kept).map(({ from, to }) => ({ from, to }))
  chat.file.edit(others, 'person')
}

export function isAnswered(chat: Chat, ask: Ask): boolean {
  return chat.asks.answerInDraft(ask, chat.draft) !== undefined
}

/** False if there is no option to choose on that row. */
export function chooseRow(chat: Chat, ask: Ask, row: number): boolean {
  // Someone halfway through deleting options has not chosen the one that the cursor happens to be on.
  if (ask.kind !== 'question' && readDraft(chat.file.document).block !== formatAsk(ask)) return false
  for (const group of optionGroups(chat)) {
    const chosen = group.find((option) => option.row === row)
    if (!chosen) continue
    keepOnly(chat, group, chosen)
    return true
  }
  return false
}

/** Chooses in the first question that is still open. Gives whether another is open after it. */
export function chooseNumber(chat: Chat, number: number): boolean {
  const groups = optionGroups(chat)
  const [group = groups[0] ?? [], next] = groups.filter((options) => options.length > 1)
  const { text } = chat.file.document
  const chosen = group.find(
    ({ from }, at) => (Number.parseInt(text.lineAt(from).text.slice(0, 3)) || at + 1) === number,
  )
  if (!chosen) throw new Error(`There is no option ${number}.`)
  keepOnly(chat, group, chosen)
  return next !== undefined
}
