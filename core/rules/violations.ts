import { globMatcher } from '../map/globs'
import { groupBy } from '../map/group-by'
import { folderOf, resolveFrom } from '../map/importers/paths'
import type { ResolvedImport } from '../map/topology/code-file'
import { keyOf, regexOf, type CheckIndex, type RuleCheck } from './checks'

export interface Violation extends RuleCheck {
  path: string
  /** From 1. */
  line: number
  /** The line, trimmed and cut. Empty for a frozen file. */
  text: string
  /** The forbidden text or import itself. For a frozen file, a name for the state that it is in. */
  found: string
}

/** A check that could not be run on a file. */
export interface CheckFailure extends RuleCheck {
  path: string
  reason: string
}

export interface Findings {
  violations: Violation[]
  failures: CheckFailure[]
}

/** A renamed file is changed under both its names. */
export const pathsOf = ({ path, from }: { path: string; from?: string }) => (from ? [from, path] : [path])

export type Hit = Pick<Violation, 'line' | 'text' | 'found'>

const mostHits = 10_000
const longestShown = 200

const shown = (line: string) => line.trim().slice(0, longestShown)

/** As checks read a file, however it was saved. */
export const plainText = (text: string) => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')

/** Gives each find its line. They come in the order of the text. */
export function hitsAt(text: string, finds: Iterable<{ 0: string; index: number }>): Hit[] {
  const hits: Hit[] = []
  let [line, end, lineText] = [0, -1, '']
  for (const { 0: found, index } of finds) {
    while (end < index) {
      const start = end + 1
      end = text.indexOf('\n', start)
      if (end < 0) end = text.length
      line++
      if (end >= index) lineText = shown(text.slice(start, end))
    }
    if (hits.push({ line, text: lineText, found: shown(found) }) === mostHits) break
  }
  return hits
}

/** A regular expression may take for ever: the caller sets the limit. */
export function textHits({ check: { kind, pattern } }: RuleCheck, text: string): Hit[] {
  if (kind === 'text' && !text.includes(pattern)) return []
  const source = kind === 'regex' ? pattern : pattern.replace(/[^\w\s]/g, '\\$&')
  return hitsAt(text, text.matchAll(regexOf(source)))
}

/** The `together` checks that a change to just these files breaks, each at the first of its rule's files. */
export function leftBehind(index: CheckIndex, changed: readonly string[]): Violation[] {
  return index.dueAfter('together', changed).flatMap(({ files, ...ruleCheck }) => {
    if (changed.some(globMatcher(ruleCheck.check.pattern.trim()))) return []
    return { ...ruleCheck, path: files[0]!, line: 1, text: '', found: ruleCheck.check.pattern }
  })
}

/** The pattern names a package or module, with all below it, or is a glob of the project's files. */
export function importHits({ check }: RuleCheck, path: string, text: string, all: ResolvedImport[]): Hit[] {
  const bare = (name: string) => name.trim().replace(/^node:/, '')
  const stem = (file: string) => file.replace(/\.\w+$/, '')
  const pattern = bare(check.pattern)
  const matches = globMatcher(pattern)
  const separators = /\.(pyi?|java)$/i.test(path) ? ['.'] : ['/', '::']
  const isNamed = (name: string) =>
    matches(name) || separators.some((separator) => name.startsWith(pattern + separator))
  let lines: string[] | undefined
  return all.flatMap(({ specifier, line, files }) => {
    // The file that a relative import names may be the next one to be written.
    const named = files.length === 0 && /^\.\.?\//.test(specifier) && resolveFrom(folderOf(path), specifier)
    const file = (named ? [named] : files).find((each) => matches(each) || matches(stem(each)))
    if (!file && !isNamed(bare(specifier))) return []
    return {
      line,
      text: shown((lines ??= text.split('\n'))[line - 1] ?? ''),
      found: file ? stem(file) : specifier,
    }
  })
}

export function firstChangedLine(before: string, after: string): number {
  let at = 0
  while (at < before.length && before[at] === after[at]) at++
  return before.slice(0, at).split('\n').length
}

const wording = ({ check, text, found }: Violation) =>
  // A relative import is spelled anew when its file moves.
  check.kind === 'import' ? found : text.replace(/\s+/g, '')

/**
 * For each violation now, the earlier one that it is, if any: the same line in the same file, else the same
 * line that has left another file, else the same find on an edited line, where `mayBeEdited` allows.
 */
export function pairUp<Earlier extends Violation>(
  earlier: Earlier[],
  now: Violation[],
  mayBeEdited: (each: Earlier) => boolean = () => true,
) {
  const pairs = new Map<Violation, Earlier>()
  const left = new Set(earlier)
  const likenesses: ((violation: Violation) => string)[] = [
    (each) => `${each.path}\n${each.found}\n${each.text}\n${each.line}`,
    (each) => `${each.path}\n${each.found}\n${wording(each)}`,
    (each) => `${each.check.kind === 'frozen' ? each.path : ''}\n${each.found}\n${wording(each)}`,
    (each) => `${each.path}\n${each.found}`,
  ]
  for (const likeness of likenesses) {
    const nameOf = (violation: Violation) => `${keyOf(violation)}\n${likeness(violation)}`
    const fitting = likeness === likenesses.at(-1) ? [...left].filter(mayBeEdited) : [...left]
    const candidates = groupBy(fitting.reverse(), (violation) => [nameOf(violation)])
    for (const violation of now) {
      const same = pairs.has(violation) ? undefined : candidates.get(nameOf(violation))?.pop()
      if (!same) continue
      pairs.set(violation, same)
      left.delete(same)
    }
  }
  return pairs
}

export function newViolations<Now extends Violation>(earlier: Violation[], now: Now[]): Now[] {
  const pairs = pairUp(earlier, now)
  return now.filter((violation) => !pairs.has(violation))
}
