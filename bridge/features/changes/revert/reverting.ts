import { randomUUID } from 'node:crypto'
import { basename } from 'node:path'
import { Conflict } from '#core/chat/diffs/line-edits'
import { revertOf } from '#core/chat/diffs/verdicts'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import type { Changes, Unrevert } from '#core/protocol/undo-calls'
import { messageOf } from '#core/text/message-of'
import { log } from '../../../base/log'
import { pacer } from '../../../base/pacer'
import type { Chat } from '../../../chats/chat'
import type { WithVerdicts } from '../needs'
import { noteRevert } from '../news'
import { readPatch } from '../patches'
import { Journals, type Journal, type Step } from './journal'
import { jobsOf, partsIn, type Job } from './turn-jobs'
import { undoMove } from './undo-change'
import { pathsOf, WorkTree } from './work-tree'
import { writeFiles } from './write-files'

export interface Outcome {
  /** To take it back by. Absent if nothing was done. */
  id?: string
  files: string[]
  /** A sentence for each file that was left as it is. */
  left: string[]
}

/** Each works from the verdicts and files that the one before it left. */
const inTurn = oneAtATime()

export function keep(needs: WithVerdicts, chat: Chat, changes: Changes, isKept: boolean): Promise<void> {
  return inTurn(async () => {
    const patch = readPatch(chat.project.path, changes.patch)
    needs.verdicts.change(chat.projectId, patch.name, (byFile) => {
      for (const { change, parts, chosen } of partsIn(patch, changes, byFile)) {
        for (const at of chosen) if (!revertOf(parts[at])) parts[at] = isKept ? 'kept' : null
        byFile.set(change.file, parts)
      }
    })
  })
}

export function revert(needs: WithVerdicts, chat: Chat, changes: Changes): Promise<Outcome> {
  return inTurn(async () => {
    const { jobs, left } = await jobsOf(needs, chat, changes)
    return run(needs, { projectId: chat.projectId, chatId: chat.id }, jobs, left)
  })
}

/** Whole turns, what was kept of them too. The patches come oldest first. */
export function revertTurns(needs: WithVerdicts, chat: Chat, patches: string[]): Promise<Outcome> {
  needs.projects.trusted(chat.projectId)
  return inTurn(async () => {
    const turns = []
    for (const patch of patches.toReversed()) {
      const found = jobsOf(needs, chat, { patch }, { evenKept: true })
      turns.push(await found.catch((error: unknown) => ({ jobs: [], left: [messageOf(error)] })))
    }
    const [jobs, left] = [turns.flatMap((turn) => turn.jobs), turns.flatMap((turn) => turn.left)]
    return run(needs, { projectId: chat.projectId, chatId: chat.id }, jobs, left)
  })
}

export function unrevert(needs: WithVerdicts, projectId: string, which: Unrevert): Promise<Outcome> {
  needs.projects.trusted(projectId)
  return inTurn(async () => {
    const changes = 'patch' in which ? which : undefined
    const journals = ('revert' in which ? [which.revert] : revertsOf(needs, projectId, which)).map((id) => {
      const journal = new Journals(needs.dataFolder).find(id)
      if (journal?.projectId !== projectId || journal.undoes)
        throw new Error(
          `That revert is no longer kept: reverts can be undone for ${needs.settings.get('diff.keep_days')} days.`,
        )
      if (needs.chats.opened.some((chat) => chat.id === journal.chatId && chat.turn))
        throw new Error('Wait for the reply to finish, or stop it, before you undo the revert.')
      return journal
    })

    const all: Outcome = { files: [], left: [] }
    for (const journal of journals.sort((a, b) => b.at - a.at)) {
      const origin = { projectId, chatId: journal.chatId, undoes: journal.id }
      const { id = all.id, files, left } = await run(needs, origin, jobsThatUndo(needs, journal, changes), [])
      Object.assign(all, { id, files: [...new Set([...all.files, ...files])], left: [...all.left, ...left] })
    }
    return all
  })
}

function revertsOf({ verdicts }: WithVerdicts, projectId: string, { patch, file, hunk }: Changes): string[] {
  const files = verdicts.list(projectId, patch).filter((each) => each.file === (file ?? each.file))
  const parts = files.flatMap((each) => (hunk === undefined ? each.parts : [each.parts[hunk]]))
  return [...new Set(parts.flatMap((verdict) => revertOf(verdict) ?? []))]
}

function jobsThatUndo(
  needs: WithVerdicts,
  { id, projectId, steps }: Journal,
  only: Changes | undefined,
): Job[] {
  const patches = only ? [basename(only.patch)] : [...new Set(steps.map(({ patch }) => patch))]
  const verdicts = new Map(patches.map((patch) => [patch, needs.verdicts.byFile(projectId, patch)]))
  return steps
    .filter(({ file }) => file === (only?.file ?? file))
    .filter(({ patch, file }) =>
      verdicts
        .get(patch)
        ?.get(file)
        ?.some((verdict) => revertOf(verdict) === id),
    )
    .reverse()
    .map(({ from, to, ...step }) => ({
      ...step,
      paths: pathsOf({ from, to }),
      plan: (tree) => undoMove({ from, to }, step.root, tree),
    }))
}

/** Completes what a crash interrupted. */
export function finishReverts(needs: WithVerdicts): Promise<void> {
  return inTurn(async () => {
    for (const journal of new Journals(needs.dataFolder).unfinished()) {
      await carryOut(needs, journal).catch((error: unknown) => log('A revert could not be finished', error))
    }
  })
}

async function run(
  needs: WithVerdicts,
  origin: Omit<Journal, 'id' | 'at' | 'steps'>,
  jobs: Job[],
  left: string[],
): Promise<Outcome> {
  const { steps, conflicts } = await plan(jobs)
  const leftOut = [...new Set([...conflicts, ...left])]
  if (steps.length === 0) return { files: [], left: leftOut }
  const journal = { ...origin, id: randomUUID(), at: Date.now(), steps }
  await new Journals(needs.dataFolder).begin(journal)
  const done = new Set(await carryOut(needs, journal))
  for (const step of steps) if (!done.has(step)) leftOut.push(`${step.file} was edited just now.`)
  return {
    id: done.size > 0 ? journal.id : undefined,
    files: [...new Set([...done].map(({ file }) => file))],
    left: leftOut,
  }
}

/** A file that conflicts in one turn is left out of all of them, and so is whatever was renamed to or from it. */
async function plan(jobs: Job[]): Promise<{ steps: Step[]; conflicts: string[] }> {
  const [blocked, conflicts, pace] = [new Set<string>(), [] as string[], pacer()]
  for (;;) {
    const [tree, steps, planned] = [new WorkTree(), [] as Step[], [] as string[]]
    for (const { paths, ...job } of jobs) {
      await pace()
      try {
        if (!paths.some((path) => blocked.has(path))) {
          const { root, patch, file, parts, partCount, label } = job
          const move = await job.plan(tree)
          tree.plan(move)
          steps.push({ root, patch, file, parts, partCount, label, ...move })
          planned.push(...paths)
          continue
        }
      } catch (error) {
        conflicts.push(
          error instanceof Conflict ? `${job.file} ${error.message}.` : `${job.file}: ${messageOf(error)}`,
        )
      }
      for (const path of paths) blocked.add(path)
    }
    if (!planned.some((path) => blocked.has(path))) return { steps, conflicts }
  }
}

async function carryOut(needs: WithVerdicts, journal: Journal): Promise<Step[]> {
  const { id, projectId, undoes } = journal
  const journals = new Journals(needs.dataFolder)
  const { done, failure } = await writeFiles(journal)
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
  await journals.finish(id)
  needs.chats.emit('filesChanged', done.flatMap(pathsOf))
  if (failure)
    throw new Error(`${done.length > 0 ? 'Only some files were changed' : 'Nothing was changed'}: ${failure}`)
  return done
}
