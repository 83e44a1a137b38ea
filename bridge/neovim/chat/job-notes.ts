import { jobWords } from '#core/worktrees/words'
import type { Look } from '#core/protocol/neovim-calls'
import type { JobKind, ShownJob, WorktreeJobs } from '#core/protocol/worktree-jobs'
import { visible } from '#core/text/visible'

type Notes = Look['notes']

const commands = { setup: ':VibingWorktreeSetup', run: ':VibingWorktreeRun' }
const shown = (text: string) => visible(text.slice(0, 200)).replace(/\s+/g, ' ')

function notesOn(kind: JobKind, job: (ShownJob & { address?: string }) | undefined): Notes {
  if (!job) return []
  const { state, output, address } = job
  const heading = [
    `${jobWords[kind][state]}${state === 'running' && address ? ` at ${address}` : ''}`,
    `${commands[kind]} ${state === 'running' || state === 'done' ? 'log|stop' : '[log|stop]'}`,
  ]
  const last = state === 'done' || output === '' ? [] : output.trimEnd().split('\n').slice(-3)
  return [
    [heading.join(' · '), state === 'failed' ? 'VibingWarning' : 'VibingNote'],
    ...last.map((line): Notes[number] => [`  ${shown(line)}`, 'VibingNote']),
  ]
}

/** The set-up and the running of a chat's worktree, as lines above its unsent section. */
export function jobNotes({ setup, run, offer }: WorktreeJobs = {}): Notes {
  const offered: Notes = offer
    ? [[`${commands.setup} offers to run: ${shown(offer.command)}`, 'VibingHint']]
    : []
  return [...notesOn('setup', setup), ...notesOn('run', run), ...offered]
}
