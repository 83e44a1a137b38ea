import type { FileUse } from './parts'
import { folded, isInside, normalized, realPathOf, segmentsOf, spellingsOf } from './paths'
import { isInOwnTree, namesWorktrees, worktreeOf } from './protected-paths'
import type { CallFolders } from './types'
import { alternativesOf, escaped, hasWildcard, matchesName, matchesSequence, unescaped } from './wildcard'

interface PathEntry {
  argument: string
  claudeFolder?: string
}

const under = (folder: string, pattern: string) => normalized(`${escaped(folder)}/${pattern}`)

/** A folder may really be named `[id]`. */
const matchesSegment = (pattern: string, name: string) => pattern === name || matchesName(pattern, name)

const matchesPath = (pattern: string, path: string) =>
  matchesSequence(segmentsOf(pattern), segmentsOf(path), '**', matchesSegment)

/** As in .gitignore, a name with no folder in it is looked for at every depth. */
const isBareName = (pattern: string) => !pattern.slice(0, -1).includes('/') && pattern !== '.'

/** The absolute form of a pattern that does not start in the project. */
function anchored(pattern: string, { claudeFolder }: PathEntry, { home }: CallFolders): string | undefined {
  if (/^~(\/|$)/.test(pattern)) return under(home, pattern.slice(1))
  if (!pattern.startsWith('/')) return undefined
  return under(pattern.startsWith('//') ? '/' : (claudeFolder ?? '/'), pattern)
}

/** The pattern as written, and with the links in its fixed start followed: /tmp is a link on macOS. */
function throughLinks(pattern: string, place: CallFolders): string[] {
  const segments = segmentsOf(pattern)
  const wild = segments.findIndex(hasWildcard)
  const fixed = wild < 0 ? segments.length : wild
  const start = unescaped(`/${segments.slice(0, fixed).join('/')}`)
  const real = fixed === 0 ? start : realPathOf(start, place)
  return real === undefined || real === start
    ? [pattern]
    : [pattern, under(real, segments.slice(fixed).join('/'))]
}

/** An allow entry is compared only with the path after its links are followed, and letter case counts. */
export function allowsPath(entry: PathEntry, { real, access }: FileUse, place: CallFolders): boolean {
  if (real === undefined) return false
  const writesElsewhere = access === 'write' && !isInOwnTree(real, place)
  return (alternativesOf(entry.argument) ?? []).some((pattern) => {
    const absolute = anchored(pattern, entry, place)
    if (!absolute && writesElsewhere && !namesWorktrees(pattern)) return false
    const inClaudeFolder = entry.claudeFolder !== undefined && /^\/(?!\/)/.test(pattern)
    const relative = entry.claudeFolder !== undefined && isBareName(pattern) ? `**/${pattern}` : pattern
    // Links are followed only outside the project, since a repository can bring its own.
    const outside = absolute && (inClaudeFolder ? [absolute] : throughLinks(absolute, place))
    const patterns = outside || place.roots.map((root) => under(root, relative))
    const isFolder = pattern.endsWith('/') || !hasWildcard(segmentsOf(pattern).at(-1) ?? '')
    return patterns.some((each) => matchesPath(isFolder ? `${each}/**` : each, real))
  })
}

function restrictingPatterns(entry: PathEntry, files: FileUse[], place: CallFolders): string[] {
  const roots = new Set([
    ...place.roots,
    ...files.flatMap(spellingsOf).flatMap((path) => worktreeOf(path) ?? []),
  ])
  const patterns = (alternativesOf(entry.argument) ?? []).flatMap((pattern) => {
    const absolute = anchored(pattern, entry, place)
    const inRoots = (relative: string) => [...roots].map((root) => under(root, relative))
    if (absolute)
      return /^\/(?!\/)/.test(pattern) && !entry.claudeFolder ? [absolute, ...inRoots(pattern)] : [absolute]
    if (isBareName(pattern) || pattern.startsWith('**/')) return [`/**/${pattern}`, ...inRoots(pattern)]
    const anyDepth =
      entry.claudeFolder !== undefined && /^[^/]+\/\*\*$/.test(pattern) && !pattern.startsWith('./')
    return anyDepth ? [...inRoots(pattern), ...inRoots(`**/${pattern}`)] : inRoots(pattern)
  })
  return patterns.flatMap((pattern) => throughLinks(pattern, place)).map(folded)
}

/** A deny or ask entry is compared with the path both before and after links, in any case, and covers all below it. */
export function restrictsAny(entry: PathEntry, files: FileUse[], place: CallFolders): boolean {
  if (files.length === 0) return false
  const paths = [...new Set(files.flatMap(spellingsOf))].map((path) => segmentsOf(folded(path)))
  return restrictingPatterns(entry, files, place).some((pattern) => {
    const segments = [...segmentsOf(pattern), '**']
    return paths.some((path) => matchesSequence(segments, path, '**', matchesSegment))
  })
}

/** Those of many real paths that a restriction holds for. */
export function restrictedAmong(entry: PathEntry, paths: string[], place: CallFolders): string[] {
  const patterns = restrictingPatterns(entry, [], place).map(segmentsOf)
  return paths.filter((path) => {
    const segments = segmentsOf(folded(path))
    return patterns.some((pattern) => matchesSequence(pattern, segments, '**', matchesSegment))
  })
}

/** Outside the project no files are listed, so the sandbox closes the whole path before an entry's first wildcard. */
export function fixedPathsOf(entry: PathEntry, place: CallFolders): string[] {
  return (alternativesOf(entry.argument) ?? []).flatMap((pattern) => {
    const segments = segmentsOf(anchored(pattern, entry, place) ?? '')
    const wild = segments.findIndex(hasWildcard)
    const path = unescaped(`/${segments.slice(0, wild < 0 ? undefined : wild).join('/')}`)
    return place.roots.some((root) => isInside(path, root) || isInside(root, path)) ? [] : [path]
  })
}

/** Whether a search of a folder could come upon a restricted file. */
export function restrictsBelow(entry: PathEntry, file: FileUse, place: CallFolders): boolean {
  if (!file.reach || file.real === undefined || (place.namesIn && !place.namesIn(file.real))) return false
  const folder = segmentsOf(folded(file.real))
  return restrictingPatterns(entry, [file], place).some((pattern) => {
    const segments = segmentsOf(pattern)
    const deep = segments.indexOf('**')
    const shared = folder.slice(0, deep < 0 ? undefined : deep)
    if (!shared.every((name, index) => matchesSegment(segments[index] ?? '', name))) return false
    return file.reach === 'all' || !segments.slice(shared.length).some((segment) => segment.startsWith('.'))
  })
}
