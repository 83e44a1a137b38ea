import { cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs'
import { basename, dirname, extname, join } from 'node:path'
import { randomUUID } from 'node:crypto'
import type { ToolOutcome, ToolRun } from '#core/chat/reply/events'
import { ruleStopIn } from '#core/chat/reply/rule-stop'
import type { ToolDetail, TurnRecord } from '#core/protocol/chat-calls'
import { limits, refuseOver } from '#core/protocol/limits'
import { LineLog } from '../../base/line-log'
import { writeNewFile } from '../../base/new-file'

type Step = (ToolRun & ToolOutcome & { turn?: string; index?: number }) | { parentId: string; text: string }

const longestOutput = 1_000_000

/** What Markdown cannot hold, in append-only files. A chat opens and resumes without it. */
export class Sidecar {
  turns: TurnRecord[]
  readonly #turnLog: LineLog<TurnRecord | { dropped: string[] }>
  readonly #toolLog: LineLog<Step>

  constructor(private readonly folder: string) {
    this.#turnLog = new LineLog(join(folder, 'turns.jsonl'))
    this.#toolLog = new LineLog(join(folder, 'tools.jsonl'))
    // A later record of the same reply replaces the earlier one.
    const byKey = new Map<string, TurnRecord>()
    for (const entry of this.#turnLog.read()) {
      if ('dropped' in entry) for (const key of entry.dropped) byKey.delete(key)
      else byKey.set(entry.key, entry)
    }
    this.turns = [...byKey.values()]
  }

  addTurn(record: TurnRecord): void {
    const at = this.turns.findIndex(({ key }) => key === record.key)
    this.turns[at < 0 ? this.turns.length : at] = record
    this.#turnLog.addOrLog(record)
  }

  /** For replies that were rewound. */
  dropTurns(keys: string[]): void {
    const dropped = new Set(keys)
    this.turns = this.turns.filter(({ key }) => !dropped.has(key))
    this.#turnLog.addOrLog({ dropped: keys })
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
    this.#toolLog.addOrLog(tooLong ? { ...step, output: ends(step.output) } : step)
  }

  tool(turn: string, index: number): ToolDetail | undefined {
    const isOld = this.turns.some(({ key, stoppedTools }) => key === turn && !stoppedTools)
    const steps = this.#toolLog
      .read()
      .map((step) => (isOld && 'id' in step ? { stop: ruleStopIn(step.output), ...step } : step))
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
