import { randomUUID } from 'node:crypto'
import { basename } from 'node:path'
import { Conflict } from '#core/chat/diffs/line-edits'
import { revertOf } from '#core/chat/diffs/verdicts'
import type { Changes, Consent, Unrevert } from '#core/protocol/undo-calls'
import { someOf } from '#core/text/lists'
import { messageOf } from '#core/text/message-of'
import { log } from '../../../base/log'
import { pacer } from '../../../base/pacer'
import type { Chat } from '../../../chats/chat'
import type { ContentStore } from '../../../git/calls/content-store'
import { headOf, nameOfHead } from '../../../git/calls/head'
import { Git } from '../../../git/git'
import type { WithVerdicts } from '../needs'
import { noteRevert } from '../news'
import { readPatch } from '../patches'
import { moveHead, refuseUnlessFree, type Switch } from './branch'
import { inOrder, Journals, type Journal, type RevertStep } from './journal'
import { LaterTurns } from './later-turns'
import { questionOn, type RevertQuestion } from './question'
import { jobsOf, jobThatRestores, partsIn, type RevertJob } from './turn-jobs'
import { undoMove } from './undo-kept'
import { pathsOf, WorkTree } from './work-tree'
import { writeFiles } from './write-files'

export interface RevertOutcome {
  /** The revert's id, for `unrevert`. Absent if nothing was done. */
  id?: string
  files: string[]
  /** A sentence for each file that was left as it is. */
  left: string[]
  /** The branch or commit that is checked out again. */
  checkedOut?: string
  /** Set if the person has to answer this first. Nothing has been done then. */
  question?: RevertQuestion
}

interface TurnJobs {
  jobs: RevertJob[]
  left: string[]
  back?: Switch
}

export function keep(needs: WithVerdicts, chat: Chat, changes: Changes, isKept: boolean): Promise<void> {
  return inOrder(async () => {
    const patch = readPatch(needs, chat.projectId, changes.patch)
    needs.verdicts.change(chat.projectId, patch.name, (byFile) => {
      for (const { change, parts, chosen } of partsIn(patch, changes, byFile)) {
        for (const at of chosen) if (!revertOf(parts[at])) parts[at] = isKept ? 'kept' : null
        byFile.set(change.file, parts)
      }
    })
  })
}

export function revert(needs: WithVerdicts, chat: Chat, changes: Changes & Consent): Promise<RevertOutcome> {
  return inOrder(async () => runIfAgreed(needs, chat, [await jobsOf(needs, chat, changes)], changes))
}

/** Reverts whole turns for a rewind, including hunks that the person kept. The patches come oldest first. */
export function revertTurns(needs: WithVerdicts, chat: Chat, patches: string[], consent: Consent) {
  needs.projects.trusted(chat.projectId)
  return inOrder(async () => {
    const turns: TurnJobs[] = []
    const later = new LaterTurns(needs)
    for (const patch of patches.toReversed()) {
      const found = jobsOf(needs, chat, { patch }, later)
      turns.push(await found.catch((error: unknown) => ({ jobs: [], left: [messageOf(error)] })))
    }
    return runIfAgreed(needs, chat, turns, consent)
  })
}

/** The turns come newest first. */
async function runIfAgreed(
  needs: WithVerdicts,
  chat: Chat,
  turns: TurnJobs[],
  consent: Consent,
): Promise<RevertOutcome> {
  const [all, left] = [turns.flatMap((turn) => turn.jobs), turns.flatMap((turn) => turn.left)]
  const back = all.length > 0 ? turns.findLast((turn) => turn.back !== undefined)?.back : undefined
  const question = questionOn(all, back, consent)
  if (question) return { files: [], left: [], question }
  const spared = new Set(
    all.flatMap((job) => (job.isFromCommand && consent.commands === 'leave' ? job.file : [])),
  )
  if (spared.size > 0) left.push(`${someOf([...spared])}, as you chose.`)
  const jobs = all.filter(({ file }) => !spared.has(file))
  const switches = consent.branch === 'back' ? back : undefined
  return run(needs, { projectId: chat.projectId, chatId: chat.id, switches }, jobs, left)
}

export function unrevert(needs: WithVerdicts, projectId: string, which: Unrevert): Promise<RevertOutcome> {
  needs.projects.trusted(projectId)
  return inOrder(async () => {
    const changes = 'patch' in which ? which : undefined
    const journals = ('revert' in which ? [which.revert] : revertsOf(needs, projectId, which)).map((id) => {
      const journal = new Journals(needs).find(id)
      if (journal?.projectId !== projectId || journal.undoes)
        throw new Error(
          `That revert is no longer kept: reverts can be undone for ${needs.settings.get('diff.keep_days')} days.`,
        )
      if (needs.chats.opened.some((chat) => chat.id === journal.chatId && chat.turn))
        throw new Error('Wait for the reply to finish, or stop it, before you undo the revert.')
      return journal
    })

    const all: RevertOutcome = { files: [], left: [] }
    for (const journal of journals.sort((a, b) => b.at - a.at)) {
      const { switches: made, chatId } = journal
      const switchesAgain = made && changes?.file === undefined && headOf(made.root) === made.to
      const switches = switchesAgain ? { ...made, from: made.to, to: made.from } : undefined
      const jobs = await jobsThatUndo(needs, journal, changes)
      const outcome = await run(needs, { projectId, chatId, undoes: journal.id, switches }, jobs, [])
      const { id = all.id, checkedOut = all.checkedOut, files, left } = outcome
      Object.assign(all, {
        id,
        checkedOut,
        files: [...new Set([...all.files, ...files])],
        left: [...all.left, ...left],
      })
    }
    return all
  })
}

function revertsOf({ verdicts }: WithVerdicts, projectId: string, { patch, file, hunk }: Changes): string[] {
  const files = verdicts.list(projectId, patch).filter((each) => each.file === (file ?? each.file))
  const parts = files.flatMap((each) => (hunk === undefined ? each.parts : [each.parts[hunk]]))
  return [...new Set(parts.flatMap((verdict) => revertOf(verdict) ?? []))]
}

async function jobsThatUndo(
  needs: WithVerdicts,
  { id, projectId, steps }: Journal,
  only: Changes | undefined,
) {
  const patches = only ? [basename(only.patch)] : [...new Set(steps.map(({ patch }) => patch))]
  const byPatch = new Map(patches.map((patch) => [patch, needs.verdicts.byFile(projectId, patch)]))
  const jobs: RevertJob[] = []
  // An undo waits for no other file: what it overwrites can be got back by reverting again.
  for (const { from, to, holds: _holds, ...step } of steps.toReversed()) {
    const verdicts = byPatch.get(step.patch)?.get(step.file)
    if (!verdicts || step.file !== (only?.file ?? step.file)) continue
    const parts = step.parts.filter((at) => revertOf(verdicts[at]) === id && at === (only?.hunk ?? at))
    if (parts.length === step.parts.length)
      jobs.push({
        ...step,
        paths: pathsOf({ from, to }),
        plan: (tree) => undoMove({ from, to }, step.root, tree),
      })
    else if (parts.length > 0)
      jobs.push(await jobThatRestores(needs, projectId, { ...step, from, to, parts }, verdicts))
  }
  return jobs
}

/** Completes what a crash interrupted. */
export function finishReverts(needs: WithVerdicts): Promise<void> {
  return inOrder(async () => {
    for (const journal of new Journals(needs).unfinished()) {
      await carryOut(needs, journal).catch((error: unknown) => log('A revert could not be finished', error))
    }
  })
}

async function run(
  needs: WithVerdicts,
  origin: Omit<Journal, 'id' | 'at' | 'steps'>,
  jobs: RevertJob[],
  left: string[],
): Promise<RevertOutcome> {
  const { steps, conflicts } = await plan(needs.callChanges.watch.store, jobs)
  const leftOut = new Set([...conflicts, ...left])
  if (steps.length === 0) return { files: [], left: [...leftOut] }
  const { switches, projectId } = origin
  if (switches) await refuseUnlessFree(await gitIn(needs, projectId, switches.root), switches)
  const journal = { ...origin, id: randomUUID(), at: Date.now(), steps }
  await new Journals(needs).begin(journal)
  const done = new Set(await carryOut(needs, journal))
  for (const step of steps) if (!done.has(step)) leftOut.add(`${step.file} was edited just now.`)
  return {
    id: done.size > 0 ? journal.id : undefined,
    files: [...new Set([...done].map(({ file }) => file))],
    left: [...leftOut],
    checkedOut: switches && done.size > 0 ? nameOfHead(switches.to) : undefined,
  }
}

async function gitIn(
  { projects, environments }: WithVerdicts,
  projectId: string,
  root: string,
): Promise<Git> {
  return new Git(root, await environments.of(projects.trusted(projectId).path))
}

/** A file that conflicts in one turn is left out of all of them, and so is whatever was renamed to or from it. */
async function plan(
  store: ContentStore,
  jobs: RevertJob[],
): Promise<{ steps: RevertStep[]; conflicts: string[] }> {
  const [blocked, conflicts, pace] = [new Set<string>(), new Map<string, string>(), pacer()]
  const keyOf = (patch: string, file: string) => `${patch}/${file}`
  function leave({ file, paths }: RevertJob, why: string): void {
    if (!conflicts.has(file)) conflicts.set(file, why)
    for (const path of paths) blocked.add(path)
  }
  for (;;) {
    const [tree, steps, planned] = [new WorkTree(store), [] as RevertStep[], [] as RevertJob[]]
    for (const job of jobs) {
      await pace()
      const { root, patch, file, parts, partCount, label, holds, paths } = job
      try {
        if (paths.some((path) => blocked.has(path)))
          throw new Conflict('goes back only with another of these')
        const move = await job.plan(tree)
        tree.plan(move)
        steps.push({ root, patch, file, parts, partCount, label, holds, ...move })
        planned.push(job)
      } catch (error) {
        leave(job, error instanceof Conflict ? `${file} ${error.message}.` : `${file}: ${messageOf(error)}`)
      }
    }
    const going = new Set(planned.map(({ patch, file }) => keyOf(patch, file)))
    const isBack = ({ patch, isHeldReverted }: RevertJob, held: string) =>
      going.has(keyOf(patch, held)) || (isHeldReverted && !conflicts.has(held))
    for (const job of planned)
      if (job.holds && !isBack(job, job.holds))
        leave(job, `${job.file} holds what was in ${job.holds}, which must go back first.`)
    if (!planned.some(({ paths }) => paths.some((path) => blocked.has(path))))
      return { steps, conflicts: [...conflicts.values()] }
  }
}

async function carryOut(needs: WithVerdicts, journal: Journal): Promise<RevertStep[]> {
  const { id, projectId, undoes, switches } = journal
  const journals = new Journals(needs)
  const { done, failure } = await writeFiles(needs.callChanges.watch.store, journal)
  for (const patch of new Set(done.map((step) => step.patch))) {
    needs.verdicts.change(projectId, patch, (byFile) => {
      for (const { file, parts, partCount } of done.filter((step) => step.patch === patch)) {
        const verdicts = Array.from({ length: partCount }, (_, at) => byFile.get(file)?.[at] ?? null)
        for (const at of parts) verdicts[at] = undoes ? null : { revert: id }
        byFile.set(file, verdicts)
      }
    })
  }
  noteRevert(needs, journal, done)
  needs.chats.emit('filesChanged', done.flatMap(pathsOf))
  try {
    if (switches && !failure && done.length > 0 && headOf(switches.root) === switches.from)
      await moveHead(await gitIn(needs, projectId, switches.root), switches)
  } finally {
    await journals.finish(id)
  }
  if (failure)
    throw new Error(`${done.length > 0 ? 'Only some files were changed' : 'Nothing was changed'}: ${failure}`)
  return done
}
