import { randomBytes } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { parsePatch, reversePatch } from 'diff'
import { hunkOf, type Hunk } from '#core/chat/diffs/hunks'
import { fileTimeOf } from '#core/chat/time'
import { messageOf } from '#core/text/message-of'
import { refuseNewerFormat } from '../../base/stored-file'
import { writeNewFile } from '../../base/new-file'
import { confine } from '../../base/paths'
import { isLink } from '../../git/calls/version'
import { vibingFolder } from '../../projects/vibing-folder'
import { keptTurnFile, nameOf, type KeptFile, type KeptTurn } from './kept-turns'
import type { ChangesNeeds } from './needs'

// A turn's patch is a file in `.vibing/patches/`, as in vibing.nvim, so a chat shows its diffs without the sidecar.

interface Version {
  path: string
  /** As git writes it. Absent where the patch does not say. */
  mode?: number
  /** Its git object id, or the start of it. */
  id?: string
}

/** One file's part of a patch. Its text is latin1, one character for each byte, since files come in any encoding. */
export interface FilePatch {
  /** The name that the turn's list has for it. */
  file: string
  before?: Version
  after?: Version
  isBinary: boolean
  text: string
  /** `text` is to be read from new to old. */
  isReversed?: boolean
  /** Absent if there is only the patch to go by. */
  kept?: KeptFile
}

export interface Patch {
  name: string
  /** The folder that its paths start from. */
  base: string | undefined
  changes: FilePatch[]
  /** True if the patch shows files as they are on disk. Otherwise it shows them as git's filters store them. */
  isRaw: boolean
  switched?: KeptTurn['switched']
  endedAt?: number
}

/** A patch without the line, as vibing.nvim writes them, is format 1. Format 2 is raw. */
const format = 2

const decoded = (bytes: string) => Buffer.from(bytes, 'latin1').toString()

const headingOf = (tree: string) =>
  Buffer.from(`# vibing-request-diff base: ${tree}\n# vibeward-format: ${format}\n`)

export function savePatch(projectRoot: string, tree: string, diff: Buffer): string {
  const name = `${fileTimeOf(new Date()).replace('-', '_')}_${randomBytes(3).toString('hex')}.patch`
  const path = join(vibingFolder(projectRoot, 'patches'), name)
  // It may hold the text of files that others may not read.
  writeNewFile(path, Buffer.concat([headingOf(tree), diff]), 0o600)
  return path
}

/** Found by its name alone: the project may have moved, and a chat file must not point anywhere else. */
export function readPatch(needs: ChangesNeeds, projectId: string, written: string): Patch {
  const name = basename(written)
  const path = confine(needs.projects.linked(projectId).path, join('.vibing/patches', name))
  const turn = keptTurnFile(needs.dataFolder, projectId, name).data
  if (!turn?.root && !existsSync(path))
    throw new Error(`The patch of this turn, ${name}, is no longer in .vibing/patches.`)
  const saved = (turn?.root && !existsSync(path) ? headingOf(turn.root) : readFileSync(path))
    .toString('latin1')
    .replace(/^\xef\xbb\xbf/, '')
  const savedFormat = Number(/^.*\r?\n# vibeward-format: (\d+)/.exec(saved)?.[1] ?? 1)
  refuseNewerFormat(path, savedFormat, format)
  // Git ends its own lines with LF, so the whole file was converted.
  const text = /^diff --git .*\r\n/m.test(saved) ? saved.replaceAll('\r\n', '\n') : saved
  const changes: FilePatch[] = []
  const whole = turn?.diff ? needs.callChanges.watch.store.read(turn.diff).toString('latin1') : text
  for (const section of whole
    .split(/(?<=\n)(?=diff --git )/)
    .filter((each) => each.startsWith('diff --git '))) {
    const [change, last] = [changeIn(section), changes.at(-1)]
    // A file that became a link, or the reverse, is written as deleted and then added.
    if (last?.file !== change.file) changes.push(change)
    else
      Object.assign(last, {
        after: change.after,
        isBinary: last.isBinary || change.isBinary,
        text: last.text + section,
      })
  }
  const base = /^\s*# vibing-request-diff base: ([^\r\n]+)/.exec(text)?.[1]
  const kept = new Map(turn?.files.map((file) => [nameOf(file), file]))
  for (const change of changes) change.kept = kept.get(change.file)
  const { switched, endedAt } = turn ?? {}
  return { name, base: base && decoded(base), changes, isRaw: savedFormat > 1, switched, endedAt }
}

function changeIn(text: string): FilePatch {
  const bodyAt = text.search(/\n(@@ |GIT binary patch\n)/)
  const header = decoded(bodyAt < 0 ? text : text.slice(0, bodyAt + 1))
  const [{ oldFileName, newFileName, oldMode, newMode, isCreate, isDelete, isCopy, isBinary } = {}] =
    parsePatch(header)
  const [, oldId, newId, sameMode] = /^index (\w+)\.\.(\w+)(?: (\d+))?/m.exec(header) ?? []
  const version = (name = '', id?: string, mode = sameMode): Version | undefined =>
    name === '/dev/null'
      ? undefined
      : { path: name.replace(/^[ab]\//, ''), id, mode: mode ? parseInt(mode, 8) : undefined }
  const before = isCreate || isCopy ? undefined : version(oldFileName, oldId, oldMode)
  const after = isDelete ? undefined : version(newFileName, newId, newMode)
  const file = (after ?? before)?.path ?? ''
  return { file, before, after, isBinary: isBinary ?? text.startsWith('\nGIT', Math.max(0, bodyAt)), text }
}

export function changeOf({ changes }: Patch, file: string): FilePatch {
  const change = changes.find((each) => each.file === file)
  if (!change) throw new Error(`This turn's patch has no diff of ${file}.`)
  return change
}

export function isAllOrNothing({ before, after, isBinary }: FilePatch): boolean {
  return !before || !after || isBinary || isLink(before.mode) || isLink(after.mode)
}

/** See `FileVerdicts`. */
export function partCountOf(change: FilePatch): number {
  if (isAllOrNothing(change)) return 1
  const { before, after, text } = change
  const hunks = text.split('\n@@ ').length - 1
  return hunks + Number(hunks === 0 || before?.path !== after?.path || before?.mode !== after?.mode)
}

/** The change that takes this one back. It has the same parts. */
export function reversed({ before, after, kept, ...change }: FilePatch): FilePatch {
  const swapped = kept && { ...kept, before: kept.after, after: kept.before }
  return { ...change, before: after, after: before, kept: swapped, isReversed: true }
}

export function hunksOf({ file, text, isReversed }: FilePatch): Hunk[] {
  try {
    const patches = parsePatch(text)
    return (isReversed ? reversePatch(patches) : patches).flatMap(({ hunks }) => hunks.map(hunkOf))
  } catch (error) {
    throw new Error(`The diff of ${file} is damaged: ${messageOf(error)}`, { cause: error })
  }
}

export function fileDiff(patch: Patch, file: string): string {
  const { text, kept } = changeOf(patch, file)
  const why = kept ? 'it is binary, or too large to compare' : 'it is binary, or the patch leaves it out'
  return decoded(text.replace(/\n(GIT binary patch\n|Binary files ).*/s, `\nThere is no diff: ${why}.\n`))
}
