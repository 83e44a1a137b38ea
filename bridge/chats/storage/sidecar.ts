import {
  appendFileSync,
  closeSync,
  cpSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
} from 'node:fs'
import { basename, dirname, extname, join } from 'node:path'
import { randomUUID } from 'node:crypto'
import type { ToolOutcome, ToolRun } from '#core/chat/reply/events'
import type { ToolDetail, TurnRecord } from '#core/protocol/chat-calls'
import { limits, refuseOver } from '#core/protocol/limits'
import { log } from '../../base/log'
import { writeNewFile } from '../../base/new-file'
import { refuseNewerFormat } from '../../base/stored-file'

type Step = (ToolRun & ToolOutcome & { turn?: string; index?: number }) | { parentId: string; text: string }

const format = 1
const longestOutput = 1_000_000

/** What Markdown cannot hold, in append-only files. A chat opens and resumes without it. */
export class Sidecar {
  turns: TurnRecord[]

  constructor(private readonly folder: string) {
    // A later record of the same reply replaces the earlier one.
    const byKey = new Map<string, TurnRecord>()
    for (const entry of readEntries<TurnRecord | { dropped: string[] }>(join(folder, 'turns.jsonl'))) {
      if ('dropped' in entry) for (const key of entry.dropped) byKey.delete(key)
      else byKey.set(entry.key, entry)
    }
    this.turns = [...byKey.values()]
  }

  addTurn(record: TurnRecord): void {
    const at = this.turns.findIndex(({ key }) => key === record.key)
    this.turns[at < 0 ? this.turns.length : at] = record
    appendEntry(join(this.folder, 'turns.jsonl'), record)
  }

  /** For replies that were rewound. */
  dropTurns(keys: string[]): void {
    const dropped = new Set(keys)
    this.turns = this.turns.filter(({ key }) => !dropped.has(key))
    appendEntry(join(this.folder, 'turns.jsonl'), { dropped: keys })
  }

  /** For a fork, whose past replies are its source's. */
  copyFrom(source: Sidecar): void {
    for (const record of source.turns) this.addTurn(record)
    for (const name of ['tools.jsonl', 'images'].filter((each) => existsSync(join(source.folder, each))))
      cpSync(join(source.folder, name), join(this.folder, name), { recursive: true })
  }

  addStep(step: Step): void {
    const tooLong = 'output' in step && step.output.length > longestOutput
    const ends = (text: string) =>
      `${text.slice(0, longestOutput / 2)}\n(cut here)\n${text.slice(-longestOutput / 2)}`
    const kept = tooLong ? { ...step, output: ends(step.output) } : step
    appendEntry(join(this.folder, 'tools.jsonl'), kept)
  }

  tool(turn: string, index: number): ToolDetail | undefined {
    const steps = readEntries<Step>(join(this.folder, 'tools.jsonl'))
    const tool = steps
      .filter((step) => 'id' in step)
      .findLast((step) => step.turn === turn && step.index === index)
    return tool && { ...tool, steps: steps.filter(({ parentId }) => parentId === tool.id) }
  }

  /** Gives the image's name. */
  addImage(dataUrl: string): string {
    const [start, type] = /^data:image\/(png|jpeg|gif|webp);base64,/.exec(dataUrl) ?? []
    if (!start) throw new Error('Only PNG, JPEG, GIF and WebP images can be sent.')
    const bytes = Buffer.from(dataUrl.slice(start.length), 'base64')
    refuseOver(limits.imageBytes, bytes.length, 'This image')
    const name = `${randomUUID()}.${type}`
    mkdirSync(dirname(this.imagePath(name)), { recursive: true, mode: 0o700 })
    writeNewFile(this.imagePath(name), bytes, 0o600)
    return name
  }

  imagePath(name: string): string {
    return join(this.folder, 'images', basename(name))
  }

  imageUrl(name: string): string {
    return `data:image/${extname(name).slice(1)};base64,${readFileSync(this.imagePath(name), 'base64')}`
  }
}

export function appendEntry(path: string, entry: object): void {
  try {
    const heading = existsSync(path) ? '' : JSON.stringify({ format })
    if (heading) mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    else refuseNewerLog(path, headingOf(path))
    // Each entry starts with a newline, so that it never joins a line that a crash left unfinished.
    appendFileSync(path, `${heading}\n${JSON.stringify(entry)}`, { mode: 0o600 })
  } catch (error) {
    log("A chat's details could not be saved", error)
  }
}

export function readEntries<Line extends object>(path: string): Line[] {
  const [heading = '', ...lines] = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : []
  refuseNewerLog(path, heading)
  return lines.flatMap((line) => {
    try {
      const entry: unknown = JSON.parse(line)
      return typeof entry === 'object' && entry !== null ? [entry as Line] : []
    } catch {
      return []
    }
  })
}

function refuseNewerLog(path: string, heading: string): void {
  refuseNewerFormat(path, Number(/^\{"format":(\d+)/.exec(heading)?.[1] ?? format), format)
}

function headingOf(path: string): string {
  const [descriptor, bytes] = [openSync(path, 'r'), Buffer.alloc(32)]
  try {
    return bytes.toString('latin1', 0, readSync(descriptor, bytes))
  } finally {
    closeSync(descriptor)
  }
}
