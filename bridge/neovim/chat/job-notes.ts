import { stripVTControlCharacters } from 'node:util'
import { jobWords } from '#core/worktrees/words'
import { isOpenRequest, requestFacts } from '#core/worktrees/work'
import type { BranchWork } from '#core/protocol/shipping-calls'
import type { Look } from '#core/protocol/neovim-calls'
import type { JobKind, ShownJob, WorktreeJobs } from '#core/protocol/worktree-jobs'
import { visibleLine } from '#core/text/visible'

type Notes = Look['notes']

const commands = { setup: ':VibingWorktreeSetup', run: ':VibingWorktreeRun' }
const shown = (text: string) => visibleLine(text.slice(0, 200))

/** The last lines that a command printed. */
export function tailOf(output = ''): Notes {
  const lines = stripVTControlCharacters(output)
    .split(/[\r\n]+/)
    .filter((line) => line.trim() !== '')
  return lines.slice(-3).map((line) => [`  ${shown(line)}`, 'VibingNote'])
}

function notesOn(kind: JobKind, job: (ShownJob & { address?: string }) | undefined): Notes {
  if (!job) return []
  const { state, output, address } = job
  const heading = [
    `${jobWords[kind][state]}${state === 'running' && address ? ` at ${address}` : ''}`,
    `${commands[kind]} ${state === 'running' || state === 'done' ? 'log|stop' : '[log|stop]'}`,
  ]
  return [
    [heading.join(' · '), state === 'failed' ? 'VibingWarning' : 'VibingNote'],
    ...(state === 'done' ? [] : tailOf(output)),
  ]
}

/** The set-up and the running of a chat's worktree, as lines above its unsent section. */
export function jobNotes({ setup, run, offer }: WorktreeJobs = {}): Notes {
  const offered: Notes = offer
    ? [[`${commands.setup} offers to run: ${shown(offer.command)}`, 'VibingHint']]
    : []
  return [...notesOn('setup', setup), ...notesOn('run', run), ...offered]
}

/** How its branch's pull request stands, in the same place. */
export function requestNotes({ pullRequest, link, merge }: Partial<BranchWork> = {}): Notes {
  if (link && !merge) return [[`Open the pull request at ${link}`, 'VibingHint']]
  if (!pullRequest) return []
  const facts = requestFacts(pullRequest)
  const words = [
    ...facts.map(({ text }) => text),
    pullRequest.problem && shown(pullRequest.problem),
    isOpenRequest(pullRequest) && ':VibingPullRequest',
  ]
  const isAmiss = facts.some(({ tone }) => tone === 'danger' || tone === 'warning')
  return [[`Pull request ${words.filter(Boolean).join(' · ')}`, isAmiss ? 'VibingWarning' : 'VibingNote']]
}
