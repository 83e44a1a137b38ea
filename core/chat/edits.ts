import { findAskBlock } from './asks/ask-block'
import type { ChatDocument, Section } from './document'
import { escapeText, trimBlankLines, unescapeText } from './escape'
import { draftHeader, formatHeader, type Header } from './header'
import { replacement, type Replacement } from './merge'

// Every way in which the bridge itself changes a chat's sections.

const insertAt = (at: number, insert: string): Replacement[] => [{ from: at, to: at, insert }]

/** What makes a blank line before `at`. */
function gapBefore({ text }: ChatDocument, at: number): string {
  const before = text.sliceString(Math.max(0, at - 2), at)
  return at === 0 || before === '\n\n' ? '' : before.endsWith('\n') ? '\n' : '\n\n'
}

export function ensureDraft(document: ChatDocument): Replacement[] {
  const end = document.text.length
  return document.draft ? [] : insertAt(end, `${gapBefore(document, end)}${draftHeader}\n\n\n`)
}

/** The unsent section's two parts: the ask that waits there, if any, and what the person has typed. */
export function readDraft(document: ChatDocument): { block: string; text: string } {
  const { draft } = document
  const body = draft ? document.text.sliceString(draft.headerTo, draft.to) : ''
  const { from, to } = findAskBlock(body) ?? { from: 0, to: 0 }
  const typed = [body.slice(0, from), body.slice(to)].map(trimBlankLines).filter(Boolean)
  return { block: body.slice(from, to), text: unescapeText(typed.join('\n\n')) }
}

export function writeDraft(document: ChatDocument, text: string): Replacement[] {
  const { draft } = document
  if (!draft) return []
  const parts = [readDraft(document).block, escapeText(trimBlankLines(text))]
  const body = `\n\n${parts[0] ? parts.join('\n\n') : parts[1]}\n`
  return [replacement(document.text.sliceString(draft.headerTo, draft.to), body, draft.headerTo)]
}

/** Touches none of the person's own lines, so that their cursor stays with them. */
export function writeAskBlock(document: ChatDocument, block: string): Replacement[] {
  const { draft } = document
  if (!draft) return []
  const body = document.text.sliceString(draft.headerTo, draft.to)
  const old = findAskBlock(body)
  if (!old) return block ? insertAt(draft.headerTo, `\n\n${block}${body.startsWith('\n\n') ? '' : '\n'}`) : []
  if (block) return [replacement(body.slice(old.from, old.to), block, draft.headerTo + old.from)]
  const gap = body.slice(0, old.from).endsWith('\n\n') ? 2 : 1
  return [{ from: draft.headerTo + old.from - gap, to: draft.headerTo + old.to, insert: '' }]
}

/** A new section above the draft. */
export function addSection(document: ChatDocument, header: Header, text = ''): Replacement[] {
  const at = document.draft?.from ?? document.text.length
  const body = text ? `${escapeText(text)}\n\n` : ''
  return insertAt(at, `${gapBefore(document, at)}${formatHeader(header)}\n\n${body}`)
}

/** The reply being written: the last sent section, if it is an Assistant one with no time yet. */
export function openReply(document: ChatDocument): Section | undefined {
  const last = document.lastSection(({ unsent, stamp, kind }) => !unsent && (kind === 'Assistant' || !!stamp))
  return last?.header.kind === 'Assistant' && !last.header.stamp ? last : undefined
}

function endOfReply(document: ChatDocument, reply: Section): number {
  const ending = document.text.sliceString(reply.to - 2, reply.to)
  return reply.to - (ending === '\n\n' ? 2 : ending.endsWith('\n') ? 1 : 0)
}

export function appendToReply(document: ChatDocument, reply: Section, text: string): Replacement[] {
  return insertAt(endOfReply(document, reply), text)
}

/** Undefined if the reply no longer ends so, because somebody has edited it. */
export function replaceEndOfReply(
  document: ChatDocument,
  reply: Section,
  before: string,
  after: string,
): Replacement[] | undefined {
  const to = endOfReply(document, reply)
  const from = Math.max(reply.headerTo, to - before.length)
  return document.text.sliceString(from, to) === before ? [replacement(before, after, from)] : undefined
}

export function stampSection({ header, from, headerTo }: Section, stamp: string): Replacement[] {
  return [{ from, to: headerTo, insert: formatHeader({ ...header, unsent: false, stamp }) }]
}

/** Whether a draft is this text, perhaps under queued messages that have come back. */
export const endsDraft = (draft: string, text: string) => `\n\n${draft}`.endsWith(`\n\n${text}`)
