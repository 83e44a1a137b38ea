import picomatch from 'picomatch/posix.js'
import { groupBy } from './group-by'
import { TextSieve, type Clue } from './text-sieve'

// Paths are relative to the project, with forward slashes.

export type Matcher = (path: string) => boolean

const longestGlob = 1000
const mostExtraWildcards = 4
const wildcard = /[*?[{\\]|[+@!]\(/
/** Route folders such as `[...slug]` and `[user-id]`, which picomatch takes for character classes. */
const routeName = /\[\[?\.\.\.[\w-]+\]\]?|\[[a-z]{2,}(?:-[a-z]{2,})+\]/g
/** An extglob such as `@(a|b)` or an escaped sign is kept; any other of these signs is part of a name. */
const groupOrSign = /[?*+@!]\([^()]*\)|\\.|([()|"])/g

export function isExclusion(glob: string): boolean {
  return /^\s*!(?!\()/.test(glob)
}

/** As written from the project's root: `*.py` reaches every folder, and `/*.py` only the root. */
function fromRoot(glob: string): string {
  const typed = glob.trim().replace(/^!(?!\()/, '')
  const anywhere = !typed.includes('/') && /[*?]/.test(typed)
  return ((anywhere ? '**/' : '') + typed)
    .replace(/\/(\*\*)?$/, '/**/*')
    .replace(/^(\.?\/)+/, '')
    .replace(/(^|\/)\*\*(?=[^/*])/g, '$1**/*')
}

/** Each wildcard that a name has beyond its first multiplies the ways in which a match is tried. */
function isTooSlow(glob: string): boolean {
  if (glob.length > longestGlob) return true
  const repeats = glob.match(/[+*]\([^()]*\)/g) ?? []
  if (repeats.some((repeat) => /\(.*\*/.test(repeat) || (/[?[]/.test(repeat) && /[|,]/.test(repeat))))
    return true
  const extraIn = (text: string) =>
    text.split('/').reduce((sum, name) => sum + Math.max(0, name.split(/\*+/).length - 2), 0)
  let extra = 0
  const flat = glob.replace(/\{[^{}]*\}|[+*?]\([^()]*\)/g, (group) => {
    extra += Math.max(...group.split(/[,|]/).map(extraIn))
    return /[*?+]/.test(group) ? '*-' : '-'
  })
  // So does each `**` beyond the two of `**/src/**`.
  return extra + extraIn(flat) + Math.max(0, flat.split('**').length - 3) > mostExtraWildcards
}

/** For globs that come from a file, where one that matches nothing would go unnoticed. */
export function refuseSlowGlobs(globs: readonly string[]): void {
  const slow = globs.find(isTooSlow)
  if (slow) throw new Error(`Its glob ${slow.slice(0, 80)} could take minutes to match. Use fewer wildcards.`)
}

/** Why a typed glob would not do what its author means. */
export function globProblem(glob: string): string | undefined {
  if (glob.replace(/^!/, '') === '') return 'Type a glob, such as src/auth/**/*.ts'
  if (glob.length > longestGlob) return `A glob may have ${longestGlob} characters at most.`
  if (/^!?(~\/|[a-z]:[\\/])|(^|\/)\.\.(\/|$)/i.test(glob))
    return "Start from the project's folder, as in src/auth/**"
  if (/\\[\w]|^[^/]*\\\*/.test(glob)) return 'Separate folders with / rather than \\'
  if (glob.split('{').length !== glob.split('}').length) return 'A { has no matching }.'
  if (/[,;]\s|,[^,]*\*/.test(glob.replace(/\{.*\}/, '')))
    return 'Add one glob at a time, or list choices as in *.{ts,tsx}'
  if (isTooSlow(glob)) return 'That could take minutes to match. Use fewer wildcards in one name.'
  return undefined
}

/** Dot files count, and a plain path covers all below it. A leading `!` is left to `globsMatcher`. */
export function globMatcher(glob: string): Matcher {
  const pattern = fromRoot(glob)
  if (!wildcard.test(pattern)) return (path) => path === pattern || path.startsWith(`${pattern}/`)
  if (isTooSlow(glob)) return () => false
  const escaped = pattern
    .replace(groupOrSign, (match, sign?: string) => (sign ? `\\${sign}` : match))
    .replace(routeName, (name) => name.replace(/[[\]]/g, '\\$&'))
    .replace(/\{[^{}]*\}/g, (choices) => choices.replace(/\s*,\s*/g, ','))
    .replaceAll('[!', '[^')
  const matches = picomatch(escaped, { dot: true, nonegate: true })
  // Given a second argument, as by `some` or `filter`, picomatch answers with an object.
  return (path) => matches(path)
}

/** The paths that one node's globs cover: those of any glob, less those of any that starts with `!`. */
export function globsMatcher(globs: readonly string[]): Matcher {
  const included = globs.filter((glob) => !isExclusion(glob)).map(globMatcher)
  const excluded = globs.filter(isExclusion).map(globMatcher)
  return (path) => included.some((matches) => matches(path)) && !excluded.some((matches) => matches(path))
}

/** The folders that a glob names before its first wildcard or its file name. */
export function fixedFolders(glob: string): string[] {
  const folders = fromRoot(glob).split('/').slice(0, -1)
  const firstLoose = folders.findIndex((folder) => wildcard.test(folder))
  return firstLoose < 0 ? folders : folders.slice(0, firstLoose)
}

/** The folders, from the root down, that hold all that these globs cover. */
export function commonFolders(globs: readonly string[]): string[] {
  const [first = [], ...others] = globs.filter((glob) => !isExclusion(glob)).map(fixedFolders)
  const parting = first.findIndex((folder, at) => others.some((other) => other[at] !== folder))
  return parting < 0 ? first : first.slice(0, parting)
}

/** Texts that every match holds, found far faster than a match. The fixed folders tell nothing more. */
function cluesOf(glob: string, folder: string): Clue[] {
  const choices: Clue[] = []
  const plain = fromRoot(glob)
    .slice(folder.length)
    .replace(/[?*+@!]\(.*\)|\{.*\}|\[.*\]|\\./g, (loose) => {
      if (/^\{[\w.-]+(,[\w.-]+)+\}$/.test(loose) && !loose.includes('..'))
        choices.push(loose.slice(1, -1).split(','))
      return '*'
    })
  return [...plain.split(/[*?/]/).flatMap((text) => (text === '' ? [] : [[text]])), ...choices]
}

interface Mapped {
  nodeId: string
  glob: string
}

interface GlobMappings<Mapping> {
  glob: string
  mappings: Mapping[]
  matches?: Matcher
}

/** Finds the mappings that cover a path. Only globs that could match are ever compiled or tried. */
export class GlobIndex<Mapping extends Mapped> {
  readonly #byFolder: Map<string, GlobMappings<Mapping>[]>
  readonly #sieves = new Map<string, TextSieve<GlobMappings<Mapping>>>()

  constructor(mappings: readonly Mapping[]) {
    const entries = [...groupBy(mappings, ({ glob }) => [glob])].map(([glob, same]) => ({
      glob,
      mappings: same,
    }))
    this.#byFolder = groupBy(entries, ({ glob }) => [fixedFolders(glob).join('/')])
  }

  /** One for each node: the one that names the deepest folder. */
  matching(path: string): Mapping[] {
    const found = new Map<string, Mapping>()
    const excluded: string[] = []
    for (let end = 0; end >= 0; end = path.indexOf('/', end + 1)) {
      for (const entry of this.#candidates(path.slice(0, end), path)) {
        if (!(entry.matches ??= globMatcher(entry.glob))(path)) continue
        if (isExclusion(entry.glob)) excluded.push(...entry.mappings.map(({ nodeId }) => nodeId))
        else for (const mapping of entry.mappings) found.set(mapping.nodeId, mapping)
      }
    }
    for (const nodeId of excluded) found.delete(nodeId)
    return [...found.values()]
  }

  #candidates(folder: string, path: string): Iterable<GlobMappings<Mapping>> {
    const entries = this.#byFolder.get(folder) ?? []
    if (entries.length < 2) return entries
    if (!this.#sieves.has(folder))
      this.#sieves.set(folder, new TextSieve(entries, ({ glob }) => cluesOf(glob, folder)))
    return this.#sieves.get(folder)!.pick(path)
  }
}
