import { EventEmitter } from 'node:events'
import { existsSync, mkdirSync, readdirSync, renameSync, statSync, type BigIntStats } from 'node:fs'
import { open, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { ChangeSet, type ChangeSpec, type Text } from '@codemirror/state'
import { ChatDocument } from '#core/chat/document'
import { ensureDraft } from '#core/chat/edits'
import { chatFileEnding } from '#core/chat/file-names'
import { Frontmatter } from '#core/chat/frontmatter'
import { changesBetween, rebasedEdit } from '#core/chat/merge'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { messageOf } from '#core/text/message-of'
import { savingPath } from '../../base/new-file'
import { encodeChat, longestFrontmatter, readChat, type Encoding } from './chat-bytes'
import { UnsavedCopy } from './unsaved-copy'

/** Only what a person does in a view can widen permissions or answer an ask. */
export type Author = 'person' | 'agent' | 'disk' | 'bridge'

export interface Edit {
  changes: ChangeSet
  author: Author
  /** The view that made the edit, and so has it already. */
  source?: unknown
}

interface Events {
  /** For views, which need every edit in order: a listener must not edit. */
  change: [Edit]
  /** Follows `change`, for whatever reacts to an edit. */
  edited: [edit: Edit, frontmatterBefore: Frontmatter]
  /** The path, the time of saving or the problem changed. */
  disk: []
}

const saveAfterMs = 250
const tryAgainAfterMs = 1000
/** How long a file that another program has emptied is left for it to fill. */
const filledWithinMs = 1000
const lookAgainAfterMs = 20
/**
 * The files that wait to be saved. Each adds `msPerDueFile` to the wait, so that many streaming chats do not flood the
 * disk.
 */
const due = new Set<ChatFile>()
const msPerDueFile = 50
const stat = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false })
const isSame = (a: BigIntStats, b: BigIntStats) =>
  a.ino === b.ino && a.size === b.size && a.mtimeNs === b.mtimeNs

/** An open chat's text, kept in step with its file. A change on disk is merged, never overwritten. */
export class ChatFile extends EventEmitter<Events> {
  document: ChatDocument
  frontmatter: Frontmatter
  /** Why the file is not in step, in words for the person. */
  problem: string | undefined
  #encoding: Encoding
  #onDisk: BigIntStats
  /** The text on disk, then what was there moments ago: another program may have read one of those. */
  #versions: { text: Text; replacedAt: number }[]
  readonly #unsaved: UnsavedCopy | undefined
  #dirty = false
  #timer: NodeJS.Timeout | undefined
  #retry: NodeJS.Timeout | undefined
  readonly #inOrder = oneAtATime()

  constructor(
    public path: string,
    /** Where it is kept while it cannot be saved. Without one, a failed save is given up. */
    rescuePath: string | undefined,
    /** While true, another program cannot be expected to have seen the latest save. */
    private readonly isStreaming: () => boolean,
    private readonly remakeFolder = (folder: string): unknown => mkdirSync(folder, { recursive: true }),
  ) {
    super()
    this.setMaxListeners(0)
    this.#onDisk = statSync(path, { bigint: true })
    const { text, encoding } = readChat(path)
    const document = ChatDocument.from(text)
    this.#encoding = encoding
    this.#versions = [{ text: document.text, replacedAt: Infinity }]
    // Not saved until something else changes: reading a chat leaves its file alone.
    this.document = document.apply(document.changes(ensureDraft(document)))
    this.frontmatter = Frontmatter.parse(text.slice(0, longestFrontmatter))
    this.#unsaved = rescuePath === undefined ? undefined : new UnsavedCopy(rescuePath)
    const left = this.#unsaved?.read()
    if (!left) return
    this.edit(rebasedEdit(left.base, left.text, this.document.toString()), 'disk')
    if (this.#dirty) this.problem = 'Part of this chat could not be saved earlier, and is being saved now.'
    else this.#unsaved?.drop()
  }

  /** The file's size once saved. It may be too low, since each unsaved character counts as one byte. */
  get bytes(): number {
    return Number(this.#onDisk.size) + this.document.text.length - this.#savedText.length
  }

  get #savedText(): Text {
    return this.#versions[0]?.text ?? this.document.text
  }

  get savedAt(): number {
    return Number(this.#onDisk.mtimeMs)
  }

  get isSaved(): boolean {
    return !this.#dirty
  }

  edit(spec: ChangeSpec, author: Author = 'bridge', source?: unknown): void {
    const changes = spec instanceof ChangeSet ? spec : this.document.changes(spec)
    if (changes.empty) return
    const before = this.frontmatter
    this.document = this.document.apply(changes)
    if (before.closingAt === undefined || changes.touchesRange(0, before.closingAt + 4)) {
      this.frontmatter = Frontmatter.parse(this.document.text.sliceString(0, longestFrontmatter))
    }
    this.#dirty = true
    // A large file is saved less often, so that saving stays a small share of the time.
    due.add(this)
    this.#timer ??= setTimeout(
      () => void this.save().catch(() => {}),
      Math.max(saveAfterMs, due.size * msPerDueFile) + this.document.text.length / 10_000,
    )

    const edit = { changes, author, source }
    this.emit('change', edit)
    this.edit(ensureDraft(this.document))
    this.emit('edited', edit, before)
  }

  /** Settles once all that was edited so far is on disk. */
  save(): Promise<void> {
    clearTimeout(this.#timer)
    this.#timer = undefined
    due.delete(this)
    return this.#inOrder(() => this.#write())
  }

  /** For a file that was deleted on disk. */
  writeAgain(): Promise<void> {
    this.#dirty = true
    return this.save()
  }

  async moveTo(path: string): Promise<void> {
    await this.save()
    await this.#inOrder(() => {
      if (existsSync(path)) throw new Error(`${path} already exists.`)
      mkdirSync(dirname(path), { recursive: true })
      renameSync(this.path, path)
      this.path = path
      this.emit('disk')
    })
  }

  /** Its project is in another folder now. */
  continueAt(path: string): void {
    this.path = path
    this.checkDisk()
    this.emit('disk')
  }

  /** Takes in what other programs did to the file. */
  checkDisk(): void {
    try {
      if (!this.#mergeFromDisk(this.#find())) {
        this.#report(
          `${basename(this.path)} was deleted on disk. It is written again when you go on in this chat.`,
        )
      } else if (!this.#dirty) this.#report(undefined)
    } catch (error) {
      this.#report(messageOf(error))
    }
  }

  #find(): BigIntStats | undefined {
    return stat(this.path) ?? this.#followRename()
  }

  /** False if there is no file. */
  #mergeFromDisk(found: BigIntStats | undefined): boolean {
    // An empty file is another program halfway through saving.
    if (!found || found.size === 0n) return false
    if (isSame(found, this.#onDisk)) return true
    const { text, encoding } = readChat(this.path)
    const [closest = ''] = this.#versions
      .filter(({ replacedAt }) => replacedAt === Infinity || this.isStreaming())
      .map((version) => version.text.toString())
      .map((base, _, all) => ({ base, distance: all.length > 1 ? sizeOf(changesBetween(base, text)) : 0 }))
      .sort((a, b) => a.distance - b.distance)
      .map(({ base }) => base)
    this.#onDisk = found
    this.#encoding = encoding
    this.#versions = [{ text: ChatDocument.from(text).text, replacedAt: Infinity }]
    this.edit(rebasedEdit(closest, text, this.document.toString()), 'disk')
    this.#dirty = this.document.toString() !== text
    this.emit('disk')
    return true
  }

  #followRename(): BigIntStats | undefined {
    const folder = dirname(this.path)
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => chatFileEnding.test(name)) : []
    for (const path of names.map((name) => join(folder, name))) {
      const found = stat(path)
      if (!found || !isSame(found, this.#onDisk)) continue
      this.path = path
      this.emit('disk')
      return found
    }
    return undefined
  }

  async #write(): Promise<void> {
    if (!this.#dirty) return
    const temporary = savingPath(this.path)
    // Replacing a file frees its blocks, which takes a millisecond or more. While it is held open, that is put off
    // until `close`, which runs off the main thread.
    const replaced = await open(this.path).catch(() => undefined)
    try {
      if (!existsSync(dirname(temporary))) this.remakeFolder(dirname(temporary))
      const deadline = performance.now() + filledWithinMs
      for (let written = false; !written;) {
        const [{ text }, known] = [this.document, this.#onDisk]
        await rm(temporary, { force: true })
        const options = { mode: Number(known.mode), flag: 'wx', flush: true }
        await writeFile(temporary, encodeChat(text.toString(), this.#encoding), options)
        let found = this.#find()
        // A program that has just emptied the file is about to fill it, and would write to the one that is replaced.
        while (found?.size === 0n && known.size > 0n && performance.now() < deadline) {
          await delay(lookAgainAfterMs)
          found = this.#find()
        }
        // Checked at the last moment, with nothing awaited between the last look and the rename.
        this.#mergeFromDisk(found)
        written = this.#onDisk === known
        if (written) this.#replaceWith(temporary, text)
      }
      if (this.problem) this.#unsaved?.drop()
      this.#report(undefined)
    } catch (error) {
      await rm(temporary, { force: true }).catch(() => {})
      const problem = `This chat could not be saved: ${messageOf(error)}${this.#rescue()}`
      this.#report(problem)
      throw new Error(problem, { cause: error })
    } finally {
      void replaced?.close().catch(() => {})
    }
  }

  #replaceWith(temporary: string, text: Text): void {
    const written = statSync(temporary, { bigint: true })
    renameSync(temporary, this.path)
    this.#onDisk = written
    this.#dirty = this.document.text !== text
    const now = performance.now()
    const recent = this.#versions
      .map((version) => ({ ...version, replacedAt: Math.min(version.replacedAt, now) }))
      .filter(({ replacedAt }) => now - replacedAt < 60_000)
    this.#versions = [{ text, replacedAt: Infinity }, ...(this.isStreaming() ? recent.slice(0, 20) : [])]
    this.emit('disk')
  }

  #rescue(): string {
    if (!this.#unsaved) return ''
    const { text } = this.document
    clearTimeout(this.#retry)
    this.#retry = setTimeout(
      () => void this.save().catch(() => {}),
      tryAgainAfterMs + text.length / 1000,
    ).unref()
    return this.#unsaved.keep(this.#savedText, text)
      ? `\nA copy is at ${this.#unsaved.path}`
      : '\nIt is held in memory, and saving is tried again.'
  }

  #report(problem: string | undefined): void {
    if (problem === this.problem) return
    this.problem = problem
    this.emit('disk')
  }
}

function sizeOf(changes: ChangeSet): number {
  let size = 0
  changes.iterChangedRanges((fromA, toA, fromB, toB) => (size += toA - fromA + (toB - fromB)))
  return size
}
