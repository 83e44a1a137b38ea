import { createMemo, For, Show } from 'solid-js'
import { commentOn, diffLinesOf, type DiffLine } from '#core/chat/diffs/diff-lines'
import { readDraft } from '#core/chat/edits'
import { revertOf } from '#core/chat/diffs/verdicts'
import type { Verdict } from '#core/protocol/undo-calls'
import { MakeRule } from '../../context/MakeRule'
import { DiffView } from '../../ui/DiffView'
import { createHalfTyped } from '../../ui/half-typed'
import { explainKeys } from '../../ui/shortcuts'
import { toastError } from '../../ui/toast'
import type { ChatWithRunner } from '../command-runner'
import { createCommentDraft, isSameLine } from './comment-draft'
import { CommentForm } from './CommentForm'
import { runOn, toggleKept, VerdictButtons, type Judged } from './VerdictButtons'

interface TurnDiffProps {
  chat: ChatWithRunner
  patch: string
  file: string
  diff: string
  parts: Verdict[]
}

/** One file of a turn, whose hunks can be kept or reverted, and whose lines take comments. */
export function TurnDiff(props: TurnDiffProps) {
  const name = `${props.chat.id}.${props.patch}.${props.file}`
  const typing = createCommentDraft(name)
  const [added, setComments] = createHalfTyped<{ lines: DiffLine[]; text: string }[]>(`comments.${name}`)
  const comments = () => added() ?? []
  const draft = createMemo(() => {
    const document = comments().length > 0 && props.chat.document()
    return document ? readDraft(document).text : ''
  })
  // The draft is where comments live: one that was sent, or deleted there, is gone here too.
  const waiting = createMemo(() =>
    comments().filter(({ lines, text }) => draft().includes(commentOn(props.file, lines, text))),
  )
  const hasSeveralHunks = createMemo(() => props.diff.split('\n@@ ').length > 2)

  explainKeys('In a diff', {
    'Next, previous line': ['j', 'k'],
    'Next, previous hunk': ['n', 'p'],
    'Comment on the lines': ['c'],
    'Keep the hunk': ['s'],
    'Revert it': ['x'],
    'Undo that': ['u'],
  })

  const judged = ({ hunk }: DiffLine): Judged => ({
    chat: props.chat,
    changes: { patch: props.patch, file: props.file, hunk: Math.max(0, hunk) },
    parts: [props.parts[Math.max(0, hunk)] ?? null],
  })

  const makeRule = (lines: DiffLine[], said: string) => (
    <MakeRule chatId={props.chat.id} correction={{ kind: 'lines', file: props.file, lines, said }} />
  )

  async function addComment(): Promise<void> {
    const comment = { lines: typing.lines() ?? [], text: typing.text() }
    if (comment.text.trim() === '') return
    await props.chat.run('comment', JSON.stringify({ file: props.file, ...comment }))
    setComments([...waiting(), comment])
    typing.close()
  }

  return (
    <>
      <DiffView
        diff={props.diff}
        isFaded={({ hunk }) => !!revertOf(props.parts[hunk])}
        onPick={(lines) => typing.open(lines)}
        keys={{
          s: (line) => void toggleKept(judged(line)).catch(toastError),
          x: (line) => void runOn(judged(line), 'revert').catch(toastError),
          u: (line) => void runOn(judged(line), 'unrevert').catch(toastError),
        }}
        beside={(line) => line.kind === 'hunk' && hasSeveralHunks() && <VerdictButtons {...judged(line)} />}
        below={(line) => (
          <>
            <For each={waiting().filter(({ lines }) => isSameLine(lines.at(-1), line))}>
              {({ text, lines }) => (
                <div class="diff-comment row wrap">
                  <p class="grow plain-text">
                    {text} <span class="muted small">In your next message</span>
                  </p>
                  {makeRule(lines, text)}
                </div>
              )}
            </For>
            <Show when={line.kind === 'hunk' && revertOf(props.parts[line.hunk])}>
              <div class="diff-comment row end">
                {makeRule(
                  diffLinesOf(props.diff).filter(({ hunk }) => hunk === line.hunk),
                  '',
                )}
              </div>
            </Show>
            <Show when={isSameLine(typing.lines()?.at(-1), line)}>
              <CommentForm draft={typing} onSubmit={addComment} />
            </Show>
          </>
        )}
      />
      <p class="diff-keys muted small">
        Click a line number or press <kbd class="keycap">C</kbd> to comment. On a hunk:{' '}
        <kbd class="keycap">S</kbd> keep, <kbd class="keycap">X</kbd> revert, <kbd class="keycap">U</kbd>{' '}
        undo.
      </p>
    </>
  )
}
