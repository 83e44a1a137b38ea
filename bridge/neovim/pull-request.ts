import type { PullRequestDecision, PullRequestDraft } from '#core/protocol/shipping-calls'
import { someOf } from '#core/text/lists'
import { counted } from '#core/text/numbers'
import { printable } from '#core/text/visible'
import type { Chat } from '../chats/chat'
import type { Editor } from './editor'

function notesOn(draft: PullRequestDraft) {
  const { branch, base, destination, commits, uncommitted, objections, existing } = draft
  const notes = [
    `:wq pushes ${branch} to ${destination}, for ${existing ? `pull request #${existing}` : base}. :q! does nothing.`,
    commits.length > 0 && `${counted(commits.length, 'commit')} to push: ${someOf(commits, 5)}`,
    uncommitted.length > 0 && `To commit, under the line above: ${someOf(uncommitted)}`,
  ].filter((note) => note !== false)
  return [
    ...notes.map((note) => [printable(note), 'VibingNote']),
    ...objections.map((objection) => [printable(objection), 'VibingWarning']),
  ]
}

/** Drafts it and, unless that is skipped, has the person edit it: the title, a blank line, the description. */
export async function decidePullRequest(
  editor: Editor,
  chat: Chat,
  typed: string | undefined,
  skipsEditing: boolean,
): Promise<PullRequestDecision | undefined> {
  editor.notify('Drafting the pull request…')
  const draft = await editor.call('chat.pullRequestDraft', { id: chat.id })
  const decision = { seen: draft.seen, title: typed || draft.title, body: draft.body, despite: [] }
  if (skipsEditing) return decision
  const text = `${decision.title}\n\n${decision.body}`
  const written = await editor.link.ask<string | undefined>(
    'draft.edit',
    'pull-request',
    text,
    notesOn(draft),
  )
  if (typeof written !== 'string') {
    editor.notify('Nothing was pushed.')
    return undefined
  }
  const [title = '', ...lines] = written.split('\n')
  return { ...decision, title, body: lines.join('\n').trim() }
}
