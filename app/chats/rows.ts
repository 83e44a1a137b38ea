import type { ChangeSet } from '@codemirror/state'
import { createSignal, type Accessor } from 'solid-js'
import { replyKeys, type ChatDocument, type Section } from '#core/chat/document'
import type { Header } from '#core/chat/header'
import { lookupOf } from '#core/chat/reply/lookups'
import { parseReply, type ReplyPart } from '#core/chat/reply/reply-parts'
import { splitMarkdown } from '#core/chat/reply/split-markdown'
import { findSummary } from '#core/chat/summary'

export type ToolContent = Extract<ReplyPart, { kind: 'tool' }> & { index: number }

export type RowContent = (
  | Exclude<ReplyPart, { kind: 'tool' }>
  | ToolContent
  /** A run of calls that only look at files. */
  | { kind: 'lookups'; tools: ToolContent[] }
  /** Closes a reply. */
  | { kind: 'end'; header: Header }
  | { kind: 'summary'; text: string }
  | { kind: 'message'; text: string; header: Header; isFirstPiece: boolean; replyAbove?: string }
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

/** Opening a fold draws all its calls at once. */
const mostInFold = 30
/** How many characters are turned into rows at once. That fills many screens, and takes a few milliseconds. */
const readAtOnce = 100_000

/** Calls that get no row: the to-do list already shows its updates, and loading a tool is not worth showing. */
const isBookkeeping = ({ name, result }: { name: string; result: string }) =>
  /^(TodoWrite|Task(Create|Update)|ToolSearch)$/.test(name) &&
  !/^(Denied|The call was not valid)/.test(result)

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
      : ('header' in a && a.header) === ('header' in b && b.header) && JSON.stringify(a) === JSON.stringify(b)
  const [read, write] = createSignal(content, { equals: isSame })
  return { content: read, set: (next) => void write(next) }
}

function contentsOf(
  document: ChatDocument,
  section: Section,
  turn: string | undefined,
  replyAbove?: string,
): RowContent[] {
  const { header } = section
  if (header.kind !== 'Assistant') {
    return splitMarkdown(document.message(section), { isPlain: true }).map((text, at) => ({
      kind: 'message',
      text,
      header,
      turn,
      replyAbove,
      isFirstPiece: at === 0,
    }))
  }
  let tools = 0
  const contents = parseReply(document.body(section)).flatMap((part): RowContent[] => {
    if (part.kind === 'text') return splitMarkdown(part.text).map((text) => ({ kind: 'text', text, turn }))
    if (part.kind !== 'tool') return [{ ...part, turn }]
    const index = tools++
    return isBookkeeping(part) ? [] : [{ ...part, turn, index }]
  })
  const last = contents.at(-1)
  if (last && !header.stamp) last.isOpenEnd = true
  const hasText = contents.some(({ kind }) => kind === 'text')
  return header.stamp && hasText ? [...folded(contents), { kind: 'end', header, turn }] : folded(contents)
}

function folded(contents: RowContent[]): RowContent[] {
  const rows: RowContent[] = []
  let run: ToolContent[] = []
  for (const content of contents) {
    const isLookup = content.kind === 'tool' && lookupOf(content) !== undefined
    if (!isLookup || run.length === mostInFold) run = []
    if (isLookup) run.push(content)
    if (run.length < 2) rows.push(content)
    else rows[rows.length - 1] = { kind: 'lookups', tools: run, turn: content.turn }
  }
  return rows
}

/** The words of a row, as Search knows them. */
export function wordsOf(content: RowContent): string {
  if (content.kind === 'lookups') return content.tools.map(({ argument }) => argument).join('\n')
  if (content.kind === 'tool') return content.argument
  if (content.kind === 'changes') return content.files.join('\n')
  return content.kind === 'text' || content.kind === 'message' || content.kind === 'summary'
    ? content.text
    : ''
}

/** A whole message, or all that the agent said in a reply, as Markdown. */
export function textUnder(document: ChatDocument | undefined, header: Header): string {
  const section = document?.section(document.headers().indexOf(header))
  if (!document || !section) return ''
  if (header.kind !== 'Assistant') return document.message(section)
  return parseReply(document.body(section))
    .flatMap((part) => (part.kind === 'text' ? part.text : []))
    .join('\n\n')
}

/** How many sections end before the first change. Counted from the end, where a reply grows. */
function sectionsBefore(document: ChatDocument, count: number, changes: ChangeSet): number {
  let first = Infinity
  changes.iterChangedRanges((_from, _to, from) => (first = Math.min(first, from)))
  while (count > 0 && (document.section(count - 1)?.to ?? Infinity) >= first) count--
  return count
}

/** The section that starts `length` characters or more before that one, or else the first. */
function sectionAbove(document: ChatDocument, at: number, length: number): number {
  const start = (index: number) => document.section(index)?.from ?? document.text.length
  const until = start(at) - length
  while (at > 0 && start(at) > until) at--
  return at
}

/**
 * Keeps a chat's rows in step with its text, reading again only the sections that an edit touched.
 * It starts with the end of a long chat, and reads what is earlier when asked.
 */
export class Rows {
  #headers: Header[] = []
  /** By index, with none before `#first`. */
  #sections: Drawn[] = []
  #first = Infinity
  #summary: Row[] = []
  #keys: (string | undefined)[] = []
  #all: Row[] = []

  get hasEarlier(): boolean {
    return this.#first > 0
  }

  readEarlier(document: ChatDocument, length = readAtOnce): Row[] {
    this.#first = sectionAbove(document, this.#first, length)
    this.#headers = []
    return this.update(document, document.changes([]))
  }

  /** The same array as before, if no row came or went. */
  update(document: ChatDocument, changes?: ChangeSet): Row[] {
    const inNewText = changes?.invertedDesc
    const isTouched = (from: number, to: number) => !inNewText || inNewText.touchesRange(from, to) !== false
    const headers = document.headers().slice(0, document.draft ? -1 : undefined)
    const [old, oldHeaders] = [this.#sections, this.#headers]
    let moved =
      !changes || headers.length !== oldHeaders.length || headers.some((one, at) => one !== oldHeaders[at])
    if (moved) {
      this.#headers = headers
      this.#keys = replyKeys(headers)
      this.#first = Math.min(this.#first, sectionAbove(document, headers.length, readAtOnce))
    }

    const untouched = changes && !moved ? sectionsBefore(document, headers.length, changes) : 0
    this.#sections = old.slice(0, headers.length)
    for (let at = Math.max(this.#first, untouched); at < headers.length; at++) {
      const section = document.section(at)!
      const { header } = section
      const [before, turn, length] = [
        old[at],
        this.#keys[at] ?? this.#keys[at + 1],
        section.to - section.from,
      ]
      const isSame = before?.header === header && before.turn === turn && before.length === length
      if (isSame && !isTouched(section.from, section.to)) continue
      const rows = contentsOf(document, section, turn, this.#keys[at - 1]).map((content, index) =>
        rowFor(content, before?.rows[index]),
      )
      moved ||= rows.length !== before?.rows.length || rows.some((row, index) => row !== before.rows[index])
      this.#sections[at] = { header, turn, rows, length }
    }

    if (isTouched(0, document.section(0)?.from ?? document.text.length)) {
      const text = findSummary(document.preamble)?.text
      this.#summary = text ? [rowFor({ kind: 'summary', text }, this.#summary[0])] : []
      moved = true
    }
    if (moved)
      this.#all = [...(this.hasEarlier ? [] : this.#summary), ...this.#sections.flatMap(({ rows }) => rows)]
    return this.#all
  }
}
