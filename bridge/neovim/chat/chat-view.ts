import { isDeepStrictEqual } from 'node:util'
import { ChangeSet, Text } from '@codemirror/state'
import { changesBetween } from '#core/chat/merge'
import type { ParamsOf } from '#core/protocol/call'
import type { bufferCalls, Look, Patch } from '#core/protocol/neovim-calls'
import type { Chat } from '../../chats/chat'
import type { Edit } from '../../chats/storage/chat-file'
import { DoublePresses } from './double-press'
import { notesRowOf } from './look'
import { Mirror, placeOf } from './mirror'
import { mergeOfflineEdits } from './offline-edits'
import { UndoHistory } from './undo-history'

type Attachment = ParamsOf<typeof bufferCalls.attach>
type BufferEdit = ParamsOf<typeof bufferCalls.edit>

export interface ViewHost {
  look(): Look
  patch(patch: Patch): void
  /** The person changed the unsent section. */
  drafted(): void
}

/** One chat in one Neovim buffer. */
export class ChatView {
  readonly buffer: number
  /** When the person last did something here. */
  usedAt = 0
  readonly doublePresses = new DoublePresses()
  readonly #mirror: Mirror
  readonly #history = new UndoHistory()
  #revision: number
  /** Edits that have not been passed to the chat yet, since they may be half of a change that is still being typed. */
  #held: { changes: ChangeSet; step: number; byAgent: boolean }[] = []
  #holdsFrontmatter = false
  #openStep: number | undefined
  /** While this view edits the chat: that edit, and the chat's reaction to it. */
  #ownChanges: ChangeSet | undefined
  #news: { look?: Look; turnsEnded: number } = { turnsEnded: 0 }
  #newsUnderWay = this.#news
  #lastLook: Look | undefined
  #pushDue: NodeJS.Immediate | undefined
  #waiting: (() => void)[] = []
  #waitingForPatch: (() => void)[] = []

  constructor(
    readonly chat: Chat,
    { buffer, revision, text, base, lastSaved }: Attachment,
    private readonly host: ViewHost,
  ) {
    this.buffer = buffer
    this.#revision = revision
    if (base !== undefined) {
      const before = this.#chatText.toString()
      mergeOfflineEdits(chat, base, text, lastSaved)
      const inverse = changesBetween(this.#chatText.toString(), before)
      if (!inverse.empty) this.#history.record(inverse, false)
    }
    this.#mirror = new Mirror(Text.of(text.split('\n')), chat.file.document.text)
    chat.file.on('change', this.#onChange)
    chat.on('state', this.#onState).on('turnEnded', this.#onTurnEnded).holders.add(this)
    this.#onState()
  }

  /** The buffer's text, which may be a moment behind the chat's. */
  get text(): Text {
    return this.#mirror.text
  }

  close(): void {
    this.rest()
    this.chat.file.off('change', this.#onChange)
    this.chat.off('state', this.#onState).off('turnEnded', this.#onTurnEnded).holders.delete(this)
    clearImmediate(this.#pushDue)
    for (const resume of [...this.#waitingForPatch, ...this.#waiting]) resume()
  }

  edit({ revision, first, last, lines, step, typing, mayBeAgent, ...edit }: BufferEdit): void {
    this.#revision = revision
    const { document, frontmatter } = this.chat.file
    const isInFrontmatter = first < document.text.lineAt(frontmatter.closingAt ?? 0).number
    // An edit that may be the agent's is treated as such only where it could grant something: in the frontmatter, or
    // during an ask. Elsewhere it stays the person's, so that they can undo it.
    const byAgent = edit.byAgent || (mayBeAgent && (isInFrontmatter || this.chat.asks.all.length > 0))
    let changes = this.#mirror.replaceRows(first, last, lines)
    const previous = this.#held.at(-1)
    if (previous?.step === step && previous.byAgent === byAgent) {
      changes = previous.changes.compose(changes)
      this.#held.pop()
    }
    this.#held.push({ changes, step, byAgent })
    // Typing `Bash(git:*)` passes through `Bash`, which must not count for a moment.
    this.#holdsFrontmatter ||= isInFrontmatter
    if (typing) this.typing()
  }

  /** Called in Insert mode. Each key takes effect at once, except in the frontmatter. */
  typing(): void {
    if (!this.#holdsFrontmatter) this.#release()
  }

  rest(): void {
    this.#release()
    this.#openStep = undefined
  }

  patched(revision: number): void {
    if (revision !== this.#revision || !this.#mirror.hasPatchUnderWay) return
    this.#mirror.patched()
    const { look, turnsEnded } = this.#news
    const delivered = this.#newsUnderWay
    this.#news = {
      look: look === delivered.look ? undefined : look,
      turnsEnded: turnsEnded - delivered.turnsEnded,
    }
    for (const resume of this.#waitingForPatch.splice(0)) resume()
    this.#pushSoon()
  }

  /** Settles once the buffer shows all that has happened so far. */
  shown(): Promise<void> {
    this.#pushSoon()
    return new Promise((resume) => this.#waiting.push(resume))
  }

  /** Undoes or redoes `count` steps. Gives the row and column of the last change, if there was one. */
  travel(way: 'undo' | 'redo', count: number): number[] | undefined {
    this.rest()
    let at: number | undefined
    const apply = (changes: ChangeSet) => {
      // Restored lines start with the newline of the line above, so the cursor goes one further.
      changes.iterChanges(
        (_from, _to, from, _end, text) => (at = from + Number(text.sliceString(0, 1) === '\n')),
      )
      return this.#editChat(changes, undefined)
    }
    while (count-- > 0 && this.#history.travel(way, apply));
    return at === undefined ? undefined : placeOf(this.#chatText, at)
  }

  forgetHistory(): void {
    this.#history.clear()
  }

  get #chatText(): Text {
    return this.chat.file.document.text
  }

  #release(): void {
    this.#holdsFrontmatter = false
    for (const { changes, step, byAgent } of this.#held.splice(0)) {
      const moved = this.#mirror.rebase(changes)
      if (moved.empty) continue
      if (byAgent) {
        this.chat.file.edit(moved, 'agent', this)
        continue
      }
      const draftFrom = this.chat.file.document.draft?.from ?? Infinity
      this.#history.record(this.#editChat(moved, this), this.#openStep === step)
      this.#openStep = step
      this.usedAt = performance.now()
      if (moved.touchesRange(draftFrom, moved.length)) this.host.drafted()
    }
    this.#pushSoon()
  }

  /** Edits as the person, and gives the inverse. */
  #editChat(changes: ChangeSet, source: this | undefined): ChangeSet {
    const before = this.#chatText
    this.#ownChanges = ChangeSet.empty(before.length)
    try {
      this.chat.file.edit(changes, 'person', source)
      return this.#ownChanges.invert(before)
    } finally {
      this.#ownChanges = undefined
    }
  }

  readonly #onChange = ({ changes, source }: Edit): void => {
    if (this.#ownChanges) this.#ownChanges = this.#ownChanges.compose(changes)
    else this.#history.follow(changes)
    if (source === this) return
    this.#mirror.follow(changes)
    this.#pushSoon()
  }

  readonly #onState = (): void => {
    const look = this.host.look()
    if (isDeepStrictEqual(look, this.#lastLook)) return
    this.#lastLook = look
    this.#news = { ...this.#news, look }
    this.#pushSoon()
  }

  readonly #onTurnEnded = (): void => {
    this.#onState()
    this.#news = { ...this.#news, turnsEnded: this.#news.turnsEnded + 1 }
    this.#pushSoon()
  }

  #pushSoon(): void {
    this.#pushDue ??= setImmediate(() => {
      this.#pushDue = undefined
      this.#push()
    })
  }

  /** One patch at a time: while Neovim is busy, changes add up to one. */
  #push(): void {
    if (this.#held.length > 0 || this.#mirror.hasPatchUnderWay) return
    this.#waitingForPatch.push(...this.#waiting.splice(0))
    if (!this.#mirror.isBehind && !this.#news.look && this.#news.turnsEnded === 0) {
      for (const resume of this.#waitingForPatch.splice(0)) resume()
      return
    }
    this.#newsUnderWay = this.#news
    this.host.patch({
      buffer: this.buffer,
      revision: this.#revision,
      notesRow: notesRowOf(this.chat),
      ...this.#mirror.patch(),
      ...this.#news,
    })
  }
}
