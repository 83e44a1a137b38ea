import { textField, type Frontmatter } from './frontmatter'
import { cutSection, linesOf, plainText } from './markdown'
import type { WorkStatus } from './offer'

const words: [RegExp, WorkStatus][] = [
  [/^(done|(implementation )?completed?|closed|finished|resolved|shipped|released|implemented)$/, 'done'],
  [/^(cancell?ed|won.?t ?(do|fix)|rejected|abandoned|dropped|duplicate)$/, 'cancelled'],
  [/^(deferred|on hold|postponed|paused|someday|icebox)$/, 'deferred'],
  [/^((in |code |ready for )?review|ready for done|testing|qa)$/, 'review'],
  [/^(in ?progress|doing|wip|active|started|hooked)$/, 'in_progress'],
  [/^(to ?do|pending|open|new|backlog|ready( for dev\w*)?|planned|draft(ed)?|approved|blocked)$/, 'todo'],
]

/** Undefined for a word that only the project's own configuration can explain. Ticks and remarks around it do not count. */
export function statusFromWord(status: string): WorkStatus | undefined {
  const word = (/\p{L}[^(,;:.–—]*/u.exec(status.split(' - ')[0]!)?.[0] ?? '')
    .toLowerCase()
    .replace(/[^\p{L}'’]+/gu, ' ')
    .trim()
  return word === '' ? undefined : words.find(([pattern]) => pattern.test(word))?.[1]
}

/** What a document says of its own status: in its frontmatter, under a heading, or on a line. */
export function statusLineOf(file: Frontmatter): string {
  if (textField(file, 'status')) return textField(file, 'status')
  const section = [...linesOf(cutSection(file.body, /^status:?$/i).section ?? '')]
  const said = section.map(({ prose }) => plainText(prose)).filter(Boolean)
  // adr-tools may leave "Accepted" above the line that supersedes it.
  if (said.length > 0) return said.find((line) => /^super[sc]eded by/i.test(line)) ?? said[0]!
  for (const { prose } of linesOf(file.body)) {
    const status = /^[-*\s|_#>]*status[*_\s]*[:|](.*)/i.exec(prose)?.[1]
    if (status) return plainText(status)
  }
  return ''
}
