import type { ChangeSet } from '@codemirror/state'
import { createSignal, type Accessor } from 'solid-js'
import { replyKeys, type ChatDocument, type Section } from '#core/chat/document'
import type { Header } from '#core/chat/header'
import { parseReply, type ReplyPart } from '#core/chat/reply/reply-parts'
import { splitMarkdown } from '#core/chat/reply/split-markdown'
import { findSummary } from '#core/chat/summary'

export type RowContent = (
  | Exclude<ReplyPart, { kind: 'tool' }>
  | (Extract<ReplyPart, { kind: 'tool' }> & { index: number })
  | { kind: 'summary'; text: string }
  | { kind: 'message'; text: string; header: Header; isFirstPiece: boolean }
) & {
  /** The reply that it belongs to or, for a message, that answers it. */
  turn?: string
  /** Text that is still growing. */
  isOpenEnd?: boolean
}

/** The same object for as long as it shows the same thing, so that only what changed is drawn again. */
export interface Row {
  content: Accessor<RowContent>
  set(content: RowContent): void
}

interface Drawn {
  header: Header
  turn: string | undefined
  rows: Row[]
  length: number
}

function rowFor(content: RowContent, old: Row | undefined): Row {
  if (old?.content().kind === content.kind) {
    old.set(content)
    return old
  }
  const isSame = (a: RowContent, b: RowContent) =>
    'text' in a && 'text' in b && a.kind !== 'message'
      ? a.text === b.text && a.isOpenEnd === b.isOpenEnd && a.turn === b.turn
      : JSON.stringify(a) === JSON.stringify(b)
  const [read, write] = createSignal(content, { equals: isSame })
  return { content: read, set: (next) => void write(next) }
}

function contentsOf(document: ChatDocument, section: Section, turn: string | undefined): RowContent[] {
  const { header } = section
  if (header.kind !== 'Assistant') {
    return splitMarkdown(document.message(section), { isPlain: true }).map((text, at) => ({
      kind: 'message',
      text,
      header,
      turn,
      isFirstPiece: at === 0,
    }))
  }
  let tools = 0
  const contents = parseReply(document.body(section)).flatMap((part): RowContent[] => {
    if (part.kind === 'text') return splitMarkdown(part.text).map((text) => ({ kind: 'text', text, turn }))
    return [part.kind === 'tool' ? { ...part, turn, index: tools++ } : { ...part, turn }]
  })
  const last = contents.at(-1)
  if (last && !header.stamp) last.isOpenEnd = true
  return contents
}

/** How many sections end before the first change. Counted from the end, where a reply grows. */
function sectionsBefore(document: ChatDocument, count: number, changes: ChangeSet): number {
  let first = Infinity
  changes.iterChangedRanges((_from, _to, from) => (first = Math.min(first, from)))
  while (count > 0 && (document.section(count - 1)?.to ?? Infinity) >= first) count--
  return count
}

/** Keeps a chat's rows in step with its text, reading again only the sections that an edit touched. */
export class Rows {
  #sections: Drawn[] = []
  #summary: Row[] = []
  #keys: (string | undefined)[] = []
  #all: Row[] = []

  /** The same array as before, if no row came or went. */
  update(document: ChatDocument, changes?: ChangeSet): Row[] {
    const inNewText = changes?.invertedDesc
    const isTouched = (from: number, to: number) => !inNewText || inNewText.touchesRange(from, to) !== false
    const headers = document.headers().slice(0, document.draft ? -1 : undefined)
    const old = this.#sections
    let moved = headers.length !== old.length || headers.some((header, at) => header !== old[at]?.header)
    if (moved) this.#keys = replyKeys(headers)

    const untouched = changes && !moved ? sectionsBefore(document, headers.length, changes) : 0
    this.#sections = headers.flatMap((header, at) => {
      if (at < untouched) return old[at]!
      const section = document.section(at)
      if (!section) return []
      const [before, turn, length] = [
        old[at],
        this.#keys[at] ?? this.#keys[at + 1],
        section.to - section.from,
      ]
      const isSame = before?.header === header && before.turn === turn && before.length === length
      if (isSame && !isTouched(section.from, section.to)) return before
      const rows = contentsOf(document, section, turn).map((content, index) =>
        rowFor(content, before?.rows[index]),
      )
      moved ||= rows.length !== before?.rows.length || rows.some((row, index) => row !== before.rows[index])
      return { header, turn, rows, length }
    })

    if (isTouched(0, document.section(0)?.from ?? document.text.length)) {
      const text = findSummary(document.preamble)?.text
      this.#summary = text ? [rowFor({ kind: 'summary', text }, this.#summary[0])] : []
      moved = true
    }
    if (moved) this.#all = [...this.#summary, ...this.#sections.flatMap(({ rows }) => rows)]
    return this.#all
  }
}
