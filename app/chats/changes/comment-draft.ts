import type { DiffLine } from '#core/chat/diffs/diff-lines'
import { createHalfTyped } from '../../ui/half-typed'

export type CommentDraft = ReturnType<typeof createCommentDraft>

/** The comment being typed on one file's diff. It is still there after folding, leaving or a reload. */
export function createCommentDraft(diffName: string) {
  const [draft, setDraft] = createHalfTyped<{ lines: DiffLine[]; text: string }>(`comment.${diffName}`)
  let lineWithFocus: Element | null = null
  const text = () => draft()?.text ?? ''
  return {
    text,
    lines: () => draft()?.lines,
    /** False for a comment that was restored after a reload, which must not take the focus. */
    wasJustOpened: () => lineWithFocus !== null,
    type: (typed: string) => setDraft({ lines: draft()?.lines ?? [], text: typed }),

    open(lines: DiffLine[]): void {
      lineWithFocus = document.activeElement
      const typed = text()
      // A form that is open on the same lines is made anew, and so takes the focus again.
      setDraft()
      setDraft({ lines, text: typed })
    },

    close(): void {
      setDraft()
      if (lineWithFocus instanceof HTMLElement) lineWithFocus.focus()
    },
  }
}

/** By position, since each showing of a diff makes new line objects. */
export const isSameLine = (a: DiffLine | undefined, b: DiffLine) =>
  a?.kind === b.kind && a.hunk === b.hunk && a.old === b.old && a.new === b.new
