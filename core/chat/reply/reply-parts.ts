import { trimBlankLines, unescapeText } from '../escape'

export interface ToolPart {
  kind: 'tool'
  name: string
  argument: string
  result: string
  subagent?: { id: string; type: string }
}

export interface ChangesPart {
  kind: 'changes'
  files: string[]
  /** How many more files the list leaves out. */
  more: number
  patch?: string
}

export type ReplyPart =
  | { kind: 'text' | 'thinking' | 'error' | 'receipt'; text: string }
  | { kind: 'tokens'; text: string; context?: number }
  | ToolPart
  | ChangesPart

type Reader = (lines: string[], at: number) => [part: ReplyPart, next: number] | undefined

const indent = '     '
const resultSign = '  ⎿'
// vibing.nvim writes a command's further lines without any indent.
const longestBareArgument = 200

function skip(lines: string[], at: number, matches: (line: string) => boolean): number {
  while (at < lines.length && matches(lines[at] ?? '')) at++
  return at
}

/** A line without its first `cut` characters, and the indented lines that continue it. */
function continuedText(lines: string[], at: number, cut: number): [text: string, next: number] {
  const next = skip(lines, at + 1, (line) => line.startsWith(indent))
  return [
    lines
      .slice(at, next)
      .map((line, index) => line.slice(index === 0 ? cut : indent.length))
      .join('\n'),
    next,
  ]
}

const prefixed =
  (kind: 'thinking' | 'error', prefix: string): Reader =>
  (lines, at) => {
    if (!lines[at]?.startsWith(prefix)) return undefined
    const [text, next] = continuedText(lines, at, prefix.length)
    return [{ kind, text }, next]
  }

const readTool: Reader = (lines, at) => {
  const [opening, marker = '', name = ''] = /^(\S+) ([\w:.-]+)\(/.exec(lines[at] ?? '') ?? []
  if (!opening) return undefined
  const isUsualMarker = marker === '⏺' || marker === '▶'
  let [argument, next] = continuedText(lines, at, opening.length)
  if (isUsualMarker && !lines[next]?.startsWith(resultSign) && !argument.trimEnd().endsWith(')')) {
    const more = lines
      .slice(next, next + longestBareArgument)
      .findIndex((line) => line.startsWith(resultSign))
    if (more > 0) argument = [argument, ...lines.slice(next, (next += more))].join('\n')
  }
  next = skip(lines, next, (line) => line.startsWith('  │'))
  let result = ''
  if (lines[next]?.startsWith(resultSign)) [result, next] = continuedText(lines, next, indent.length)
  else if (!isUsualMarker) return undefined

  const part: ToolPart = { kind: 'tool', name, argument: argument.replace(/\)\s*$/, ''), result }
  const after = skip(lines, next, (line) => line === '')
  const [, id, type = 'unknown'] = /^<!-- subagent: (\S+)(?: type=(\S+))? -->/.exec(lines[after] ?? '') ?? []
  return id ? [{ ...part, subagent: { id, type } }, after + 1] : [part, next]
}

const isBlank = (line: string) => line.trim() === ''

/** The paragraph under a footer's heading, and the line after it. */
function paragraphUnder(lines: string[], at: number): [paragraph: string[], next: number] {
  const start = skip(lines, at + 1, isBlank)
  const end = skip(lines, start, (line) => !isBlank(line) && !line.startsWith('<!-- patch:'))
  return [lines.slice(start, end), end]
}

const readChanges: Reader = (lines, at) => {
  if (!/^###? Modified Files\s*$/.test(lines[at] ?? '')) return undefined
  const [paragraph, end] = paragraphUnder(lines, at)
  const listed = paragraph.map((line) => unescapeText(line.trimEnd()))
  const more = Number(/^\.\.\. \((\d+) more\)$/.exec(listed.at(-1) ?? '')?.[1] ?? 0)
  const after = skip(lines, end, isBlank)
  const patch = /^<!-- patch: (.+) -->/.exec(lines[after] ?? '')?.[1]
  return [
    { kind: 'changes', files: more ? listed.slice(0, -1) : listed, more, patch },
    patch ? after + 1 : end,
  ]
}

const readTokens: Reader = (lines, at) => {
  if (!/^### Tokens( <!--|\s*$)/.test(lines[at] ?? '')) return undefined
  const context = /context=(\d+)/.exec(lines[at] ?? '')?.[1]
  const [paragraph, end] = paragraphUnder(lines, at)
  return [{ kind: 'tokens', text: paragraph.join('\n'), context: context ? Number(context) : undefined }, end]
}

const readReceipt: Reader = (lines, at) => {
  if (!/^### Receipt\s*$/.test(lines[at] ?? '')) return undefined
  const [paragraph, end] = paragraphUnder(lines, at)
  // A reply that vibing.nvim saved may have such a heading of its own.
  return /^saw \d/.test(paragraph[0] ?? '')
    ? [{ kind: 'receipt', text: paragraph.join('\n') }, end]
    : undefined
}

const readers = [
  readTool,
  prefixed('thinking', '💭 '),
  prefixed('error', '**Error:** '),
  readChanges,
  readReceipt,
  readTokens,
]

/** What the body of an Assistant section holds. */
export const parseReply = (body: string): ReplyPart[] => placedParts(body.split('\n')).map(({ part }) => part)

/** Each part with its lines: from the first, up to the one after its last. */
export function placedParts(lines: string[]): { part: ReplyPart; from: number; to: number }[] {
  const parts: ReturnType<typeof placedParts> = []
  let textFrom = 0
  function endText(at: number): void {
    const text = trimBlankLines(lines.slice(textFrom, at).join('\n'))
    if (text) parts.push({ part: { kind: 'text', text: unescapeText(text) }, from: textFrom, to: at })
  }

  for (let at = 0; at < lines.length;) {
    let found: ReturnType<Reader>
    for (const read of readers) found ??= read(lines, at)
    if (found) {
      endText(at)
      parts.push({ part: found[0], from: at, to: found[1] })
      textFrom = at = found[1]
    } else at++
  }
  endText(lines.length)
  return parts
}
