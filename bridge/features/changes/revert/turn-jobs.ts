import { existsSync } from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import type { HunkFate } from '#core/chat/diffs/hunks'
import { revertOf } from '#core/chat/diffs/verdicts'
import type { TurnRecord } from '#core/protocol/chat-calls'
import type { Changes, Verdict } from '#core/protocol/undo-calls'
import { headOf } from '../../../git/calls/head'
import { Contents } from '../../../git/contents'
import { workTreeOf } from '../../../projects/locate'
import { isInside, realPath } from '../../../base/paths'
import type { Chat } from '../../../chats/chat'
import type { WithVerdicts } from '../needs'
import { foldersIn } from '../folders'
import { changeOf, partCountOf, readPatch, reversed, type FilePatch, type Patch } from '../patches'
import type { RevertStep } from './journal'
import { partsPresent, type LaterTurns } from './later-turns'
import { rootFor, undoKept } from './undo-kept'
import { undoPatch, type TurnContents } from './undo-patch'
import { pathsOf, type Move, type WorkTree } from './work-tree'

/** One file to revert. `plan` works out the new content, which makes it a `RevertStep`. */
export interface RevertJob extends Omit<RevertStep, keyof Move> {
  paths: string[]
  /** The file changed while a command ran, so the person may have saved it, and they did not pick it by name. */
  isFromCommand?: boolean
  /** The file that `holds` names was reverted before. */
  isHeldReverted?: boolean
  /** The revert would remove what may be the only copy of a file. */
  isMovedIn?: boolean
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

/**
 * The jobs that revert a turn or a part of it, and sentences on the files that must be left.
 * In a rewind, `later` has the turns that go back first, and this one is added.
 */
export async function jobsOf(needs: WithVerdicts, chat: Chat, changes: Changes, later?: LaterTurns) {
  const projectRoot = needs.projects.trusted(chat.projectId).path
  const patch = readPatch(needs, chat.projectId, changes.patch)
  const recorded = chat.sidecar.turns.findLast(
    (turn) => basename(turn.changes?.patch ?? '') === patch.name,
  )?.changes
  const treeRoot = rootOf(needs, chat, patch, changes.patch)
  const undo = await undoerOf(needs, projectRoot, patch, treeRoot, recorded)
  const isWhole = changes.file === undefined
  const listed = isWhole ? (recorded?.files ?? []) : []
  const doubted = new Set(listed.flatMap(({ path, uncertain }) => (uncertain ? path : [])))
  const inPatch = new Set(patch.changes.map(({ file }) => file))
  const left = listed.flatMap(({ path }) => (inPatch.has(path) ? [] : `${path} is not in the turn's patch.`))

  const jobs: RevertJob[] = []
  const verdicts = needs.verdicts.byFile(chat.projectId, patch.name)
  const files = partsIn(patch, changes, verdicts)
  // Files that the revert removes come first, since a restored file or folder may need their path.
  const rank = ({ before, after }: FilePatch) => (!before ? 0 : after ? 1 : 2)
  for (const { change, parts, chosen } of files.sort((a, b) => rank(a.change) - rank(b.change))) {
    const { file, before, after, kept } = change
    const takesKept = later !== undefined || (!isWhole && chosen.every((at) => parts[at] === 'kept'))
    const going = chosen.filter((at) => parts[at] === null || (takesKept && parts[at] === 'kept'))
    const mayBeBack = chosen.filter((at) => kept && later?.mayBringBack(file, parts[at] ?? null))
    if (going.length === 0 && mayBeBack.length === 0) continue
    const doubt = isWhole && doubtAbout(kept, doubted.has(file))
    if (doubt) {
      left.push(`${file} ${doubt}; revert it by itself.`)
      continue
    }
    if (kept?.isPartlyTheirs && changes.hunk === undefined)
      left.push(`The part of ${file} that you edited during the turn.`)
    const fates = parts.map((verdict, at): HunkFate =>
      revertOf(verdict) ? 'isGone' : going.includes(at) ? 'goes' : 'stays',
    )
    const root = kept ? rootFor(file, treeRoot, projectRoot) : treeRoot
    jobs.push({
      root,
      patch: patch.name,
      file,
      parts: going,
      partCount: parts.length,
      label: labelOf(change, fates),
      holds: kept?.holds,
      isHeldReverted: verdicts.get(kept?.holds ?? '')?.every(revertOf),
      isFromCommand: isWhole && kept?.isFromCommand,
      isMovedIn: kept?.isMovedIn,
      paths: [before, after].flatMap((version) => (version ? resolve(root, version.path) : [])),
      plan(tree) {
        const present =
          mayBeBack.length > 0 ? partsPresent(tree.store, change, tree.read(root, resolve(root, file))) : []
        const now = fates.map((fate, at) => (present[at] && mayBeBack.includes(at) ? 'goes' : fate))
        return now.includes('goes') ? undo(change, now, root, tree) : {}
      },
    })
  }
  later?.add(patch, verdicts)
  const head = isWhole && patch.switched ? headOf(treeRoot) : undefined
  const to = patch.switched?.from
  const back = head && to && head !== to ? { root: treeRoot, from: head, to } : undefined
  return { jobs, left, back }
}

/** Why a file does not go back with its turn, if it does not. */
function doubtAbout(kept: FilePatch['kept'], isUncertain: boolean): string | undefined {
  if (kept?.isMovedIn) return 'was moved here, and may be the only copy'
  if (isUncertain || kept?.isShared) return 'may have been changed by another chat'
  return kept?.isFromBackground
    ? 'may have been changed by you while a command ran in the background'
    : undefined
}

/** Puts back some of the parts that a step reverted. `verdicts` are the file's. */
export async function jobThatRestores(
  needs: WithVerdicts,
  projectId: string,
  { from, to, ...step }: RevertStep,
  verdicts: Verdict[],
): Promise<RevertJob> {
  const patch = readPatch(needs, projectId, step.patch)
  const change = changeOf(patch, step.file)
  const undo = await undoerOf(needs, needs.projects.trusted(projectId).path, patch, step.root)
  const fates = verdicts.map((verdict, at): HunkFate =>
    step.parts.includes(at) ? 'goes' : revertOf(verdict) ? 'stays' : 'isGone',
  )
  const shown = fates.map((fate) => (fate === 'goes' ? fate : 'stays'))
  return {
    ...step,
    label: labelOf(change, shown),
    paths: pathsOf({ from, to }),
    plan: (tree) => undo(reversed(change), fates, step.root, tree),
  }
}

function labelOf({ file, before, after, text }: FilePatch, fates: HunkFate[]): string {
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

/** Takes back a patch's changes: from the store where that has them, else with git's help. */
async function undoerOf(
  needs: WithVerdicts,
  projectRoot: string,
  { changes, isRaw }: Patch,
  treeRoot: string,
  recorded?: TurnRecord['changes'],
) {
  const pack = recorded?.snapshot && join(foldersIn(needs.dataFolder).packs, recorded.snapshot)
  const environment = await needs.environments.of(projectRoot)
  const contents = new Contents(treeRoot, environment, pack && existsSync(pack) ? pack : undefined)
  const permissions = new Map(recorded?.files.map((each) => [each.path, each.permissions]))
  const ids = changes.flatMap(
    ({ before, after, isBinary }) => (isBinary ? before?.id : before && after?.id) ?? [],
  )
  let blobs: ReturnType<Contents['blobs']> | undefined
  let conversions: ReturnType<Contents['conversions']> | undefined
  const turn: TurnContents = {
    root: treeRoot,
    contents,
    blob: async (id) => (id ? (await (blobs ??= contents.blobs(ids))).get(id) : undefined),
    conversion: async (path) =>
      isRaw
        ? undefined
        : (await (conversions ??= contents.conversions(changes.map(({ file }) => file)))).get(path),
  }
  return (change: FilePatch, fates: HunkFate[], root: string, tree: WorkTree) =>
    change.kept
      ? undoKept(change, change.kept, fates, root, tree)
      : undoPatch(change, fates, turn, tree, permissions.get(change.file))
}
