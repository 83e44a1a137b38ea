import { ChangeSet, Text } from '@codemirror/state'
import { changesBetween, replacement } from '#core/chat/merge'
import type { Patch } from '#core/protocol/neovim-calls'

const endsInBreak = (text: Text) => text.sliceString(text.length - 1) === '\n'
const changesTo = (length: number, from: number, to: number, insert = '') =>
  ChangeSet.of({ from, to, insert }, length, '\n')

/** A buffer does not show its file's final line break. */
function hidingLastBreak(text: Text): ChangeSet {
  return changesTo(text.length, text.length - Number(endsInBreak(text)), text.length)
}

/** The row and byte column of a position. */
export function placeOf(text: Text, at: number): [row: number, column: number] {
  const line = text.lineAt(at)
  return [line.number - 1, Buffer.byteLength(line.text.slice(0, at - line.from))]
}

/** What a Neovim buffer holds, and how far it is behind its chat. */
export class Mirror {
  /**
   * The changes that turn the buffer's text into the chat's. Buffer edits that `rebase` has not had yet are not
   * counted.
   */
  #behind: ChangeSet
  #underWay: { text: Text; since: ChangeSet } | undefined

  constructor(
    public text: Text,
    chatText: Text,
  ) {
    this.#behind = changesBetween(text.toString(), chatText.toString())
  }

  get isBehind(): boolean {
    return !this.#behind.empty
  }

  get hasPatchUnderWay(): boolean {
    return this.#underWay !== undefined
  }

  /** The chat changed. */
  follow(changes: ChangeSet): void {
    this.#behind = this.#behind.compose(changes)
    if (this.#underWay) this.#underWay.since = this.#underWay.since.compose(changes)
  }

  /** The buffer changed, so it will refuse a patch that is under way. Gives the change, to be rebased. */
  replaceRows(first: number, last: number, lines: string[]): ChangeSet {
    this.#underWay = undefined
    const { length } = this.text
    const hadBreak = endsInBreak(this.text)
    const addingBreak = changesTo(length, length, length, hadBreak ? '' : '\n')
    const whole = addingBreak.apply(this.text)
    const [from, to] = [whole.line(first + 1).from, whole.line(last + 1).from]
    const isEmptied = lines.length === 0 && to - from === whole.length
    const [before, after] = [whole.sliceString(from, to), isEmptied ? '\n' : [...lines, ''].join('\n')]

    const narrowed = []
    if (last - first <= 1 && lines.length <= 1) narrowed.push(replacement(before, after, from))
    else {
      changesBetween(before, after).iterChanges((start, end, _from, _to, insert) =>
        narrowed.push({ from: from + start, to: from + end, insert }),
      )
    }
    let changes = addingBreak.compose(ChangeSet.of(narrowed, whole.length, '\n'))
    const edited = changes.apply(this.text)
    if (!hadBreak && edited.sliceString(edited.length - 2) !== '\n\n')
      changes = changes.compose(hidingLastBreak(edited))
    this.text = changes.apply(this.text)
    return changes
  }

  /** A change from `replaceRows`, moved to apply to the chat. What either side inserted survives. */
  rebase(changes: ChangeSet): ChangeSet {
    const moved = changes.map(this.#behind)
    this.#behind = this.#behind.map(changes, true)
    return moved
  }

  /** What brings the buffer up to date. Every change must have been rebased. */
  patch(): Pick<Patch, 'edits' | 'lineCount'> {
    const text = this.#behind.apply(this.text)
    this.#underWay = { text, since: ChangeSet.empty(text.length) }
    const [hiding, hidingAfter] = [hidingLastBreak(this.text), hidingLastBreak(text)]
    const [before, after] = [hiding.apply(this.text), hidingAfter.apply(text)]
    const edits: Patch['edits'] = []
    const shown = hiding.invert(this.text).compose(this.#behind).compose(hidingAfter)
    shown.iterChangedRanges((from, to, newFrom, newTo) => {
      // A stream may deliver the two halves of a character apart.
      const half = Number(/[\ud800-\udbff]/.test(before.sliceString(from - 1, from)))
      const lines = after.sliceString(newFrom - half, newTo).split('\n')
      edits.push([...placeOf(before, from - half), ...placeOf(before, to), lines])
    })
    return { edits: edits.reverse(), lineCount: after.lines }
  }

  patched(): void {
    if (!this.#underWay) return
    this.text = this.#underWay.text
    this.#behind = this.#underWay.since
    this.#underWay = undefined
  }
}
