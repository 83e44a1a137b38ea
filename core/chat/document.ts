import { ChangeSet, Text, type ChangeSpec } from '@codemirror/state'
import { trimBlankLines, unescapeText } from './escape'
import { parseHeader, type Header } from './header'

interface Mark {
  at: number
  header: Header
}

export interface Section {
  header: Header
  /** Where the header's line starts and ends, and where the next header starts. */
  from: number
  headerTo: number
  to: number
}

/**
 * A chat file's exact text, and where its sections are. Immutable; an edit costs
 * what it touches, not the length of the chat.
 */
export class ChatDocument {
  /** Everything under the last unsent header is the draft, even lines that look like headers. */
  readonly sectionCount: number

  private constructor(
    readonly text: Text,
    private readonly marks: Mark[],
  ) {
    this.sectionCount = marks.findLastIndex(({ header }) => header.unsent) + 1 || marks.length
  }

  static from(content: string): ChatDocument {
    const text = Text.of(content.split('\n'))
    return new ChatDocument(text, marksIn(text, 0, text.length))
  }

  changes(spec: ChangeSpec): ChangeSet {
    // Without the separator, a lone carriage return would become a line break.
    return ChangeSet.of(spec, this.text.length, '\n')
  }

  apply(changes: ChangeSet): ChatDocument {
    if (changes.empty) return this
    const text = changes.apply(this.text)
    let [from, to] = [Infinity, 0]
    changes.iterChangedRanges((fromBefore, toBefore) => {
      from = Math.min(from, this.text.lineAt(fromBefore).from)
      to = this.text.lineAt(toBefore).to
    })
    const growth = text.length - this.text.length
    const before = this.marks.slice(0, this.marks.findLastIndex(({ at }) => at < from) + 1)
    const after = this.marks
      .slice(this.marks.findLastIndex(({ at }) => at <= to) + 1)
      .map(({ at, header }) => ({ at: at + growth, header }))
    return new ChatDocument(text, before.concat(marksIn(text, from, to + growth), after))
  }

  /** An untouched section keeps the same header object from edit to edit. */
  headers(): Header[] {
    return this.marks.slice(0, this.sectionCount).map(({ header }) => header)
  }

  section(index: number): Section | undefined {
    const mark = index < this.sectionCount ? this.marks[index] : undefined
    if (!mark) return undefined
    const next = index + 1 < this.sectionCount ? this.marks[index + 1] : undefined
    const headerTo = this.text.lineAt(mark.at).to
    return { header: mark.header, from: mark.at, headerTo, to: next?.at ?? this.text.length }
  }

  sections(): Section[] {
    return Array.from({ length: this.sectionCount }, (_, index) => this.section(index) ?? []).flat()
  }

  lastSection(matches: (header: Header) => boolean): Section | undefined {
    return this.section(
      this.marks.findLastIndex(({ header }, at) => at < this.sectionCount && matches(header)),
    )
  }

  /** The unsent section. In older files it is a last User section with no time. */
  get draft(): Section | undefined {
    const last = this.section(this.sectionCount - 1)
    return last && last.header.kind !== 'Assistant' && !last.header.stamp ? last : undefined
  }

  /** As it stands in the file, escapes and all. */
  body({ headerTo, to }: Section): string {
    return trimBlankLines(this.text.sliceString(headerTo, to))
  }

  /** What was typed or delivered in a section that is not a reply. */
  message(section: Section): string {
    return unescapeText(this.body(section))
  }

  /** The frontmatter, title and summary. */
  get preamble(): string {
    return this.text.sliceString(0, this.marks[0]?.at)
  }

  toString(): string {
    return this.text.toString()
  }
}

function marksIn(text: Text, from: number, to: number): Mark[] {
  const marks: Mark[] = []
  let at = from
  for (const line of text.iterLines(text.lineAt(from).number, text.lineAt(to).number + 1)) {
    const header = parseHeader(line)
    if (header) marks.push({ at, header })
    at += line.length + 1
  }
  return marks
}

/**
 * A key for each reply, by section index, that survives edits elsewhere in the file: the time of the message that it
 * answers, and its number among the replies to that time.
 */
export function replyKeys(headers: Header[]): (string | undefined)[] {
  return headers.map(replyNamer())
}

/** The same for headers that come one by one. */
export function replyNamer(): (header: Header) => string | undefined {
  const seen = new Map<string, number>()
  let stamp = ''
  return (header) => {
    if (header.kind !== 'Assistant') {
      stamp = header.stamp ?? stamp
      return undefined
    }
    seen.set(stamp, (seen.get(stamp) ?? 0) + 1)
    return `${stamp}#${seen.get(stamp)}`
  }
}
