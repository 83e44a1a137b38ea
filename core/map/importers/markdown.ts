export interface MarkdownLine {
  text: string
  /** The line without its comments, and empty inside a code fence. Only this counts as structure. */
  prose: string
  fenced?: true
}

/** Walks lazily, as most callers want only the first heading or paragraph. */
export function* linesOf(markdown: string): Generator<MarkdownLine> {
  let fence = ''
  let inComment = false
  for (let start = 0; start <= markdown.length;) {
    const end = markdown.indexOf('\n', start)
    const text = markdown.slice(start, end < 0 ? undefined : end)
    start += text.length + 1
    const [, marks = '', info = ''] = /^\s*(?:[-*+] |\d+\. )?(`{3,}|~{3,})(.*)/s.exec(text) ?? []
    if (fence) {
      if (marks.startsWith(fence) && info.trim() === '') fence = ''
      yield { text, prose: '', fenced: true }
    } else if (!inComment && marks && !info.includes('`')) {
      fence = marks
      yield { text, prose: '', fenced: true }
    } else if (inComment || text.includes('<!--')) {
      const visible = visiblePart(text, inComment)
      inComment = visible.inComment
      yield { text, prose: visible.prose }
    } else yield { text, prose: text }
  }
}

function visiblePart(text: string, inComment: boolean): { prose: string; inComment: boolean } {
  let prose = ''
  let inCode = false
  for (const part of text.split(/(<!--|-->|`)/)) {
    if (inComment) inComment = part !== '-->'
    else if (part === '<!--' && !inCode) inComment = true
    else {
      if (part === '`') inCode = !inCode
      prose += part
    }
  }
  return { prose, inComment }
}

export function headingOf({ prose }: MarkdownLine): { level: number; title: string } | undefined {
  const match = /^ {0,3}(#{1,6})\s(.*)/s.exec(prose)
  return match ? { level: match[1]!.length, title: plainText(match[2]!).replace(/ #+$/, '') } : undefined
}

/** Without links, images, tags and emphasis. */
export function plainText(markdown: string): string {
  return markdown
    .replace(/!\[[^[\]]*\](\([^()]*\)|\[[^[\]]*\])/g, '')
    .replace(/\[([^[\]]*)\](\([^()]*\)|\[[^[\]]*\])/g, '$1')
    .replace(/`([^`]*)`|\*\*|<\/?(?:a|b|i|p|em|strong|br|img|div|span|sub|sup|h\d)\b[^<>]*>/g, '$1')
    .replace(/\s+/g, ' ')
    .trim()
}

/** The top heading, if the document opens with one. */
export function titleOf(markdown: string): string | undefined {
  let before: string | undefined
  for (const line of linesOf(markdown)) {
    const heading = headingOf(line)
    if (heading) return (heading.level === 1 && heading.title) || undefined
    if (before && /^=+\s*$/.test(line.prose)) return plainText(before)
    before = line.prose
  }
  return undefined
}

/** The lines under the first heading that matches, up to the next one as high, and all the other lines. */
export function cutSection(markdown: string, title: RegExp): { section?: string; rest: string } {
  const section: string[] = []
  const rest: string[] = []
  let level: number | undefined
  let inside = false
  for (const line of linesOf(markdown)) {
    const heading = headingOf(line)
    if (heading && level === undefined && title.test(heading.title)) {
      level = heading.level
      inside = true
      continue
    }
    if (heading && level !== undefined && heading.level <= level) inside = false
    ;(inside ? section : rest).push(line.text)
  }
  return { section: level === undefined ? undefined : section.join('\n'), rest: rest.join('\n') }
}

/** The paragraphs that are sentences: not badges, a menu of links, a caption, a command, a list, a table or an alert. */
export function* sentencesOf(markdown: string): Generator<string, undefined> {
  let lines: string[] = []
  for (const line of linesOf(`${markdown}\n`)) {
    const underline = /^(=+|-+)\s*$/.test(line.prose)
    const isText = line.prose.trim() !== '' && !underline && !headingOf(line) && !/^\s*<h\d/.test(line.prose)
    if (isText) lines.push(line.prose.replace(/^\s*>/, '').trim())
    if (isText && !line.prose.includes('</p>')) continue
    const written = underline ? '' : lines.join(' ')
    lines = []
    if (/^([-*+] |\d+\. |\||\[!\w+\]|\[[^\]]+\]:|import |export )|<summary/.test(written)) continue
    if (written.includes('<img') && /<(em|i|sub|figcaption)>/.test(written)) continue
    const withoutMarkup = (text: string) =>
      plainText(text)
        .replaceAll('&amp;', '&')
        .replace(/<[^<>]*>|&\w+;/g, '')
    const unlinked = withoutMarkup(
      written.replace(/<(a|code)\b[^<>]*>[^<>]*|\[[^[\]]*\]\([^()]*\)|`[^`]*`/g, ''),
    )
    if (unlinked.replace(/\P{L}/gu, '').length >= 8) yield withoutMarkup(written).trim()
  }
}

export const firstParagraph = (markdown: string) => sentencesOf(markdown).next().value

/** Removes HTML comments, which are not meant for agents. One inside code, or one that never ends, stays. */
export function withoutComments(markdown: string): string {
  const end = markdown.lastIndexOf('-->') + '-->'.length
  if (!markdown.slice(0, end).includes('<!--')) return markdown.trim()
  const kept: string[] = []
  for (const { text, prose, fenced } of linesOf(markdown.slice(0, end))) {
    const isBlank = prose.trim() === ''
    if (fenced) kept.push(text)
    else if (!isBlank || (text.trim() === '' && kept.at(-1) !== '')) kept.push(isBlank ? '' : prose)
  }
  const rest = markdown.slice(end)
  const text = kept.join('\n')
  return (rest.startsWith('\n') ? text.trimEnd() + rest : text + rest).trim()
}

/** The first line of a node is its summary, so comments and blank lines above it go. */
export function withoutPreamble(markdown: string): string {
  let rest = markdown.trimStart()
  while (rest.startsWith('<!--') && rest.includes('-->'))
    rest = rest.slice(rest.indexOf('-->') + 3).trimStart()
  return rest.trimEnd()
}

/** The same text however its file was saved. Throws if git left a conflict in it. */
export function plainMarkdown(saved: string): string {
  const text = saved.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')
  refuseConflictMarkers(text)
  return text
}

/** Markers inside a code fence do not count, since they are an example. */
function refuseConflictMarkers(text: string): void {
  if (!text.includes('<<<<<<<') || !/^>{7}( |$)/m.test(text)) return
  let number = 0
  for (const { prose } of linesOf(text)) {
    number++
    if (/^<{7}( |$)/.test(prose)) {
      throw new Error(`It has git conflict markers, from line ${number}. Resolve the conflict first.`)
    }
  }
}
