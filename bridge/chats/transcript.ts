import { replyKeys, type ChatDocument, type Section } from '#core/chat/document'
import { parseReply, type ReplyPart } from '#core/chat/reply/reply-parts'
import type { Chat } from './chat'

/** In characters. */
const longestReplay = 200_000

/** The conversation as plain text for a model. Beyond `longest` characters, its middle is left out. */
export function transcriptOf(
  document: ChatDocument,
  longest: number,
  sections = document.sections(),
): string {
  const text = sections
    .filter((section) => section.from !== document.draft?.from)
    .map((section) => {
      if (section.header.kind !== 'Assistant') return `[${section.header.kind}]\n${document.message(section)}`
      const said = parseReply(document.body(section)).flatMap((part) => {
        if (part.kind === 'tool') return [`(used ${part.name}: ${part.argument.slice(0, 200)})`]
        if (part.kind === 'changes') return [`(changed ${part.files.join(', ')})`]
        return part.kind === 'text' ? [part.text] : []
      })
      return said.length > 0 ? `[Assistant]\n${said.join('\n')}` : ''
    })
    .filter(Boolean)
    .join('\n\n')
  if (text.length <= longest) return text
  const start = Math.floor(longest / 4)
  return `${text.slice(0, start)}\n\n[…]\n\n${text.slice(start - longest)}`
}

/** The sent sections, less those of a running turn. */
export function finishedSections({ file: { document }, turn }: Chat): Section[] {
  const sent = document.sections().slice(0, document.draft ? -1 : undefined)
  return turn ? sent.slice(0, turn.message ? -2 : -1) : sent
}

/** For a new session that has to know what was said before this turn. Empty if nothing was. */
export function replayOf(chat: Chat): string {
  const { document } = chat.file
  // Turns before the last `/new-session` are left out.
  const fresh = new Set(chat.sidecar.turns.flatMap(({ key, beganAfresh }) => (beganAfresh ? key : [])))
  const firstReply = replyKeys(document.headers()).findLastIndex((key) => key && fresh.has(key))
  const sections = finishedSections(chat).slice(Math.max(0, firstReply - 1))
  const earlier = transcriptOf(document, longestReplay, sections)
  return earlier && `The conversation so far:\n\n${earlier}`
}

/** All that the replies among these sections hold. */
export function partsOfReplies(document: ChatDocument, sections = document.sections()): ReplyPart[] {
  return sections.flatMap((section) =>
    section.header.kind === 'Assistant' ? parseReply(document.body(section)) : [],
  )
}

export const lastReplyIn = (document: ChatDocument) =>
  document.lastSection(({ kind }) => kind === 'Assistant')

/** What the agent said in its last reply, and the errors in it. */
export function lastWordsOf({ file: { document } }: Chat) {
  const reply = lastReplyIn(document)
  return (reply ? parseReply(document.body(reply)) : []).flatMap((part) =>
    part.kind === 'text' || part.kind === 'error' ? { text: part.text, isError: part.kind === 'error' } : [],
  )
}
