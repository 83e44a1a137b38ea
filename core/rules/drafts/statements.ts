import { headingOf, linesOf } from '../../map/importers/markdown'

/** One sentence of a rule file, without emphasis. Its code spans keep their backticks. */
export interface Statement {
  text: string
  /** With the sentence after it, if that says what to do instead. */
  advice: string
  /** The sentence after it in the same paragraph, or nothing. */
  next: string
  line: number
  /** For the first sentence of a list item: the line that opens its list, or else its heading. */
  lead: string
  heading: string
}

interface Block {
  lines: string[]
  line: number
  lead: string
  heading: string
}

const bullet = /^(\s*)(?:[-*+]|\d+[.)])\s+(?:\[.\]\s+)?/
/** Longer than any sentence that a program could enforce. */
const longestStatement = 600

export function statementsOf(markdown: string): Statement[] {
  return blocksOf(markdown).flatMap((block) => {
    const sentences = sentencesIn(withoutEmphasis(block.lines.join(' ')))
    return sentences.flatMap((text, at) => {
      if (text.length > longestStatement) return []
      const next = sentences[at + 1] ?? ''
      const span = /`[^`]+`/.exec(text)?.[0] ?? text
      return {
        text,
        next,
        advice:
          /^((always |only )?(use|run|call|prefer|edit|change)|instead|(do not|don't|never) (edit|modify) (it|them))\b/i.test(
            next,
          )
            ? `${text} ${next}`
            : text,
        line:
          block.line +
          Math.max(
            0,
            block.lines.findIndex((line) => line.includes(span)),
          ),
        lead: at === 0 ? block.lead : '',
        heading: block.heading,
      }
    })
  })
}

/** Paragraphs and list items, each with the lines that it wraps over. */
function blocksOf(markdown: string): Block[] {
  const blocks: Block[] = []
  let parents: { indent: number; block: Block }[] = []
  let [heading, number] = ['', 0]
  let open: Block | undefined
  for (const line of linesOf(markdown)) {
    number++
    const prose = line.prose.replace(/^\s*>\s?/, '')
    const [title, item] = [headingOf(line)?.title, bullet.exec(prose)]
    if (title !== undefined) [heading, parents] = [title, []]
    if (title !== undefined || /^\s*(\||$|---)/.test(prose)) open = undefined
    else if (open && !item) open.lines.push(prose.trim())
    else {
      const indent = item ? item[1]!.length : -1
      parents = parents.filter((parent) => parent.indent < indent)
      const opener = withoutEmphasis(parents.at(-1)?.block.lines.join(' ') ?? '')
      const lead = !item ? '' : opener.endsWith(':') ? sentencesIn(opener).at(-1)! : heading
      open = { lines: [prose.slice(item?.[0].length).trim()], line: number, lead, heading }
      blocks.push(open)
      parents.push({ indent, block: open })
    }
  }
  return blocks
}

function withoutEmphasis(text: string): string {
  return text
    .replace(/(`[^`]*`)|\*+|\b_+|_+\b|\[([^[\]]*)\]\([^()]*\)|[\p{Extended_Pictographic}\uFE0F]/gu, '$1$2')
    .replace(/\s+/g, ' ')
    .trim()
}

function sentencesIn(text: string): string[] {
  return text
    .replace(
      /(`[^`]*`|\b(?:e\.g|i\.e|eg|vs)\. )|([.!?]) (?=[A-Z`])/g,
      (_, kept?: string, end?: string) => kept ?? `${end}\n`,
    )
    .split('\n')
    .filter(Boolean)
}

/** What stands between backticks. */
export const spansIn = (text: string) => [...text.matchAll(/`([^`]+)`/g)].map((span) => span[1]!)
