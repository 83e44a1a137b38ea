import { splitDocument } from '../text/split-frontmatter'
import { headingOf, linesOf, plainText } from './importers/markdown'

/** Longer content is outlined first, and a chunk is at most this long. */
export const outlineAboveBytes = 8 * 1024

export interface Section {
  level: number
  title: string
  /** In characters, from the heading to the next one as high. */
  start: number
  end: number
}

/** Headings in code, comments or frontmatter do not count. */
export function sectionsOf(content: string): Section[] {
  const sections: Section[] = []
  const open: Section[] = []
  function begin(level: number, title: string, start: number): void {
    while ((open.at(-1)?.level ?? 0) >= level) open.pop()!.end = start
    const section = { level, title, start, end: content.length }
    open.push(section)
    sections.push(section)
  }

  let at = content.length - (splitDocument(content)?.body ?? content).length
  /** The line above, if it stands alone, so that an underline makes it a heading. */
  let lone: { prose: string; at: number } | undefined
  let afterBreak = true
  for (const line of linesOf(content.slice(at))) {
    const heading = headingOf(line)
    const underline = lone && /^ {0,3}(=+|-{2,})\s*$/.exec(line.prose)?.[1]
    if (heading?.title) begin(heading.level, heading.title, at)
    else if (lone && underline) begin(underline.startsWith('=') ? 1 : 2, plainText(lone.prose), lone.at)
    const isBreak = Boolean(heading ?? underline) || line.prose.trim() === ''
    lone =
      afterBreak && !isBreak && !/^(\s*([-*+>|]|\d+\.)| {4})/.test(line.prose)
        ? { prose: line.prose, at }
        : undefined
    afterBreak = isBreak
    at += line.text.length + 1
  }
  return sections
}

/** The sections with a heading, whatever its case or markup; failing that, those whose heading holds it. */
export function sectionsNamed(sections: Section[], heading: string): Section[] {
  const wanted = plainText(heading.replace(/^\s*#+\s/, '')).toLowerCase()
  const exact = sections.filter(({ title }) => title.toLowerCase() === wanted)
  return exact.length > 0 || !wanted
    ? exact
    : sections.filter(({ title }) => title.toLowerCase().includes(wanted))
}

/** Pieces that join up to the content, cut at a line's end, or else a space, where there is one. */
export function chunksOf(content: string): string[] {
  const chunks: string[] = []
  const room = new Uint8Array(outlineAboveBytes)
  for (let start = 0; start < content.length;) {
    const { read } = new TextEncoder().encodeInto(content.slice(start, start + room.length + 1), room)
    const fits = content.slice(start, start + read)
    const cuts = start + read < content.length ? ['\n', ' '].map((sign) => fits.lastIndexOf(sign) + 1) : []
    const length = cuts.find((cut) => cut > read / 2) ?? read
    chunks.push(fits.slice(0, length))
    start += length
  }
  return chunks
}
