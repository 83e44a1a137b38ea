import { escapeText, isUndecided } from '../escape'
import type { AgentEvent, ToolOutcome, ToolRun } from './events'
import { fenceAfter } from '../fences'

export interface ReplyStyle {
  markers: Record<string, string>
  results: 'none' | 'compact' | 'full'
  subagentText: 'hidden' | 'plain' | 'labelled'
}

const compactResultLength = 100
const denialLength = 300
const continuation = '\n     '

/** The reducer: folds a turn's events into Markdown. Each call gives the text to append to the reply. */
export class ReplyWriter {
  readonly #running = new Map<string, ToolRun>()
  readonly #subagentLines = new Map<string, string[]>()
  /** All that was written in this section, with the name of the block that each piece came from. */
  #pieces: { text: string; block?: string }[] = []
  #started = false
  #blockName: string | undefined
  #block: 'text' | 'thinking' | undefined
  /** The line being streamed, and whether it is still held back to see if it needs an escape. */
  #line = ''
  #held = true
  /** Line breaks wait for more text, so that a block never ends in blank lines. */
  #breaks = ''
  #fence: string | undefined

  constructor(private readonly style: ReplyStyle) {}

  fold(event: AgentEvent): string {
    switch (event.type) {
      case 'text':
      case 'thinking':
        return this.#stream(event.type, event.text, event.block)
      case 'block-end':
        return this.#endBlock()
      case 'tool-start':
        this.#running.set(event.id, event)
        return ''
      case 'tool-end':
        return this.#finishTool(event.id, event)
      case 'subagent-text':
        this.#subagentLines.set(event.parentId, [
          ...(this.#subagentLines.get(event.parentId) ?? []),
          event.text,
        ])
        return ''
      case 'compacted':
        return this.note('The conversation was compacted.')
      case 'notice':
        return this.note(event.text)
      case 'turn-end':
        if (event.error)
          return this.paragraph(`**Error:** ${event.error.trim().replaceAll('\n', continuation)}`)
        return event.outcome === 'stopped' ? this.note('Stopped.') : this.#endBlock()
      default:
        return ''
    }
  }

  note(text: string): string {
    return this.paragraph(`> ${text.trim().replaceAll('\n', '\n> ')}`)
  }

  /** Structure of our own, written as it is. */
  paragraph(markdown: string): string {
    return this.#endBlock() + this.#kept(this.#gap() + markdown)
  }

  /** Ends this section; what follows goes under a new header. */
  endSection(): string {
    const rest = this.#endBlock()
    this.#started = false
    this.#pieces = []
    return rest
  }

  /** Takes blocks out. Once `rest` is appended the reply ends in `before`, which is to become `after`. */
  retract(blocks: string[]): { rest: string; before: string; after: string } {
    const isRetracted = (block?: string) => block !== undefined && blocks.includes(block)
    const rest = isRetracted(this.#blockName) ? this.#endBlock() : ''
    const first = this.#pieces.findIndex(({ block }) => isRetracted(block))
    const tail = first < 0 ? [] : this.#pieces.splice(first)
    const before = tail.map(({ text }) => text).join('')
    const left = tail.filter(({ block }) => !isRetracted(block))
    if (first === 0 && left[0]) left[0].text = left[0].text.replace(/^\n\n/, '\n')
    else if (first === 0 && this.#block) this.#breaks = this.#breaks.replace(/^\n\n/, '\n')
    else if (first === 0) this.#started = false
    this.#pieces.push(...left)
    return { rest, before, after: left.map(({ text }) => text).join('') }
  }

  #kept(text: string, block?: string): string {
    const last = this.#pieces.at(-1)
    if (last && last.block === block) last.text += text
    else if (text) this.#pieces.push({ text, block })
    return text
  }

  #gap(): string {
    const gap = this.#started ? '\n\n' : '\n'
    this.#started = true
    return gap
  }

  #stream(block: 'text' | 'thinking', text: string, name: string | undefined): string {
    let [ended, written] = ['', '']
    if (this.#block !== block || this.#blockName !== name) {
      if (text.trim() === '') return ''
      ended = this.#endBlock()
      this.#breaks = this.#gap() + (block === 'thinking' ? '💭 ' : '')
      this.#block = block
      this.#blockName = name
      text = text.replace(/^\n+/, '')
    }
    for (const [index, piece] of text.split('\n').entries()) {
      if (index > 0) {
        written += this.#endLine()
        this.#breaks += block === 'thinking' ? continuation : '\n'
      }
      this.#line += piece
      if (!this.#held) written += piece
      else if (!isUndecided(this.#line)) written += this.#release()
    }
    return ended + this.#kept(written, name)
  }

  #release(): string {
    const text = this.#breaks + (this.#block === 'text' ? escapeText(this.#line) : this.#line)
    this.#breaks = ''
    this.#held = false
    return text
  }

  #endLine(): string {
    const rest = this.#held && this.#line !== '' ? this.#release() : ''
    if (this.#block === 'text') this.#fence = fenceAfter(this.#line, this.#fence)
    this.#line = ''
    this.#held = true
    return rest
  }

  #endBlock(): string {
    // An open fence would turn the rest of the chat into code in an editor.
    const rest = this.#endLine() + (this.#fence ? `\n${this.#fence}` : '')
    this.#kept(rest, this.#blockName)
    this.#block = this.#blockName = this.#fence = undefined
    this.#breaks = ''
    return rest
  }

  #finishTool(id: string, { output, subagent, denial }: ToolOutcome): string {
    const tool = this.#running.get(id)
    this.#running.delete(id)
    if (!tool) return ''
    const denied = denial && `Denied: ${shorten(denial.trim(), denialLength)}`
    if (tool.parentId)
      return denied
        ? this.note(`A subagent's ${word(tool.name)}(${shorten(argumentOf(tool), 60)}). ${denied}`)
        : ''
    const { markers, results, subagentText } = this.style
    const isSubagent = tool.name === 'Agent' || tool.name === 'Task'
    const own = Object.hasOwn(markers, tool.name) ? markers[tool.name] : undefined
    const marker = own ?? (isSubagent ? markers.Task : undefined) ?? markers.default ?? '⏺'
    const lines = [`${marker} ${word(tool.name)}(${argumentOf(tool).replaceAll('\n', continuation)})`]

    const label = subagentText === 'labelled' ? `[${word(subagent?.type ?? 'subagent')}] ` : ''
    const said = subagentText === 'hidden' ? [] : (this.#subagentLines.get(id) ?? [])
    lines.push(...said.flatMap((text) => text.split('\n')).map((line) => `  │ ${label}${line}`))

    const shown = denied || { none: '', full: output, compact: shorten(output, compactResultLength) }[results]
    // A call with an unusual marker is known by the result sign below it.
    if (shown.trim() || !/^[⏺▶]$/.test(marker))
      lines.push(`  ⎿  ${shown.trimEnd().replaceAll('\n', continuation)}`)
    if (subagent) lines.push(`<!-- subagent: ${word(subagent.id)} type=${word(subagent.type)} -->`)
    return this.paragraph(lines.join('\n'))
  }
}

const word = (text: string) => text.replace(/[^\w:.-]|-(?=-)/g, '_')

function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}...`
}

/** The one input that says most about a call. */
export function argumentOf({ name, input }: Pick<ToolRun, 'name' | 'input'>): string {
  const texts = (...keys: string[]) =>
    keys.map((key) => input[key]).filter((value) => typeof value === 'string')
  if (name === 'Agent' || name === 'Task')
    return texts('subagent_type')[0] ?? shorten(texts('prompt')[0] ?? '', 30)
  const [main] = texts('command', 'file_path', 'pattern', 'query', 'url')
  return main ?? shorten(texts(...Object.keys(input))[0] ?? '', 60)
}
