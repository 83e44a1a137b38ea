import { existsSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import type { HunkFate } from '#core/chat/diffs/hunks'
import { revertOf } from '#core/chat/diffs/verdicts'
import type { Changes, Verdict } from '#core/protocol/undo-calls'
import { Contents } from '../../../git/contents'
import { workTreeOf } from '../../../projects/locate'
import { isInside, realPath } from '../../../base/paths'
import type { Chat } from '../../../chats/chat'
import type { WithVerdicts } from '../needs'
import { foldersIn, packing } from '../folders'
import { changeOf, readPatch, type FileChange, type Patch } from '../patches'
import type { Step } from './journal'
import { partCountOf, undoChange, type TurnContents } from './undo-change'
import type { Move, WorkTree } from './work-tree'

/** A step that is yet to be worked out. */
export interface Job extends Omit<Step, keyof Move> {
  paths: string[]
  plan(tree: WorkTree): Move | Promise<Move>
}

/** `chosen` says which parts of each file the person means. */
export function partsIn(patch: Patch, { file, hunk }: Changes, verdicts: Map<string, Verdict[]>) {
  if (patch.changes.length === 0)
    throw new Error(`${patch.name} holds no git diff. Another program may have changed it.`)
  if (file === undefined && hunk !== undefined) throw new Error('Name the file that the hunk is in.')
  return (file === undefined ? patch.changes : [changeOf(patch, file)]).map((change) => {
    const parts = Array.from(
      { length: partCountOf(change) },
      (_, at) => verdicts.get(change.file)?.[at] ?? null,
    )
    if (hunk !== undefined && hunk >= parts.length)
      throw new Error(`${file} has no hunk ${hunk + 1} in this turn.`)
    return { change, parts, chosen: hunk === undefined ? [...parts.keys()] : [hunk] }
  })
}

/** The jobs that revert a turn or a part of it, and sentences on the files that must be left. */
export async function jobsOf(needs: WithVerdicts, chat: Chat, changes: Changes, { evenKept = false } = {}) {
  const projectRoot = needs.projects.trusted(chat.projectId).path
  const patch = readPatch(projectRoot, changes.patch)
  const recorded = chat.sidecar.turns.findLast(
    (turn) => basename(turn.changes?.patch ?? '') === patch.name,
  )?.changes
  const turn = await contentsOf(
    needs,
    chat,
    patch,
    rootOf(needs, chat, patch, changes.patch),
    recorded?.snapshot,
  )
  const listed = changes.file === undefined ? (recorded?.files ?? []) : []
  const doubted = new Set(listed.flatMap(({ path, uncertain }) => (uncertain ? path : [])))
  const permissions = new Map(recorded?.files.map((each) => [each.path, each.permissions]))
  const left = listed.flatMap(({ path, isIgnored }) =>
    isIgnored ? `${path} has no diff, since git ignores it.` : [],
  )

  const jobs: Job[] = []
  const files = partsIn(patch, changes, needs.verdicts.byFile(chat.projectId, patch.name))
  // A file may have taken the place of a folder, or the reverse: what goes, goes first.
  const rank = ({ before, after }: FileChange) => (!before ? 0 : after ? 1 : 2)
  for (const { change, parts, chosen } of files.sort((a, b) => rank(a.change) - rank(b.change))) {
    const { file, before, after } = change
    const takesKept = evenKept || (changes.file !== undefined && chosen.every((at) => parts[at] === 'kept'))
    const going = chosen.filter((at) => parts[at] === null || (takesKept && parts[at] === 'kept'))
    if (going.length === 0) continue
    if (doubted.has(file)) {
      left.push(`${file} may have been changed by another chat; revert it by itself.`)
      continue
    }
    const fates = parts.map((verdict, at): HunkFate =>
      revertOf(verdict) ? 'isGone' : going.includes(at) ? 'goes' : 'stays',
    )
    jobs.push({
      root: turn.root,
      patch: patch.name,
      file,
      parts: going,
      partCount: parts.length,
      label: labelOf(change, fates),
      paths: [before, after].flatMap((version) => (version ? join(turn.root, version.path) : [])),
      plan: (tree) => undoChange(change, fates, turn, tree, permissions.get(file)),
    })
  }
  return { jobs, left }
}

function labelOf({ file, before, after, text }: FileChange, fates: HunkFate[]): string {
  if (!before || !after) return `${file} (which you had ${before ? 'deleted' : 'created'})`
  const renamed = `renamed from ${before.path}`
  if (!fates.includes('stays')) return before.path === file ? file : `${file} (which you had ${renamed})`
  const ranges = [...text.matchAll(/\n(@@ [^@]+@@)/g)].map(([, range]) => range)
  const parts = fates.flatMap((fate, at) => (fate === 'goes' ? (ranges[at] ?? 'its name or mode') : []))
  return `${file}, only ${parts.slice(0, 20).join(', ')}${parts.length > 20 ? ' and more' : ''}`
}

/** The folder that the turn changed. It must be the project's, whatever the patch says. */
function rootOf({ projects }: WithVerdicts, chat: Chat, { name, base }: Patch, written: string): string {
  if (!base) throw new Error(`${name} does not say which folder it was made in, so it cannot be reverted.`)
  const { path: root, id } = chat.project
  const real = realPath(base)
  if (real && existsSync(real)) {
    if (isInside(root, real) || projects.containing(real)?.id === id) return real
    if (real === workTreeOf(chat.cwd) && !isInside(real, root)) {
      chat.permissions.refuseUnconfirmedFolder()
      return real
    }
  }
  // The patch's own path tells where the project was then.
  const rootThen = dirname(dirname(dirname(written)))
  const moved = isInside(rootThen, base) ? realPath(join(root, relative(rootThen, base))) : undefined
  if (moved && existsSync(moved) && isInside(root, moved)) return moved
  throw new Error(`This turn changed ${base}, which is gone or is no folder of this project.`)
}

async function contentsOf(
  needs: WithVerdicts,
  chat: Chat,
  { changes }: Patch,
  root: string,
  snapshot?: string,
): Promise<TurnContents> {
  await packing.get(snapshot ?? '')
  const kept = snapshot && join(foldersIn(needs.dataFolder).kept, snapshot)
  const environment = await needs.environments.of(chat.project.path)
  const contents = new Contents(root, environment, kept && existsSync(kept) ? kept : undefined)
  const ids = changes.flatMap(
    ({ before, after, isBinary }) => (isBinary ? before?.id : before && after?.id) ?? [],
  )
  let blobs: ReturnType<Contents['blobs']> | undefined
  let conversions: ReturnType<Contents['conversions']> | undefined
  return {
    root,
    contents,
    blob: async (id) => (id ? (await (blobs ??= contents.blobs(ids))).get(id) : undefined),
    conversion: async (path) =>
      (await (conversions ??= contents.conversions(changes.map(({ file }) => file)))).get(path),
  }
}
