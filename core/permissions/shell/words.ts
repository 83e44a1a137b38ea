import type { CommandArgument, WordPart } from 'unbash'
import type { Argument, Folders } from '../parts'
import { joined } from '../paths'
import type { CallFolders } from '../types'
import { alternativesOf, escaped, hasWildcard, matchesName, unescaped } from '../wildcard'

const maxPatternLength = 1024
const maxMatches = 500

interface Reading {
  known: boolean
  folder: string | undefined
  place: CallFolders
  loopValues?: ReadonlyMap<string, string>
}

/** What a word turns into, as far as that can be told without running anything. */
export function argumentsOf(
  word: CommandArgument,
  folders: Folders,
  place: CallFolders,
  loopValues?: Reading['loopValues'],
): Argument[] {
  const typed = word.text
  if (word.type === 'Assignment') return [{ text: typed, typed, known: /^[\w=./:-]*$/.test(typed) }]
  if (/^[\w./:,@%+-][\w./:,@%+=-]*$/.test(typed)) return [{ text: typed, typed, known: true }]

  const reading: Reading = {
    known: true,
    folder: folders.length === 1 ? folders[0] : undefined,
    place,
    loopValues,
  }
  const pattern = word.parts?.map((part) => patternOf(part, reading)).join('') ?? unquoted(typed, reading)
  const expands = word.parts?.some((part) => part.type === 'Glob' || part.type === 'BraceExpansion')
  const alternatives = expands ? pattern.length <= maxPatternLength && alternativesOf(pattern) : [pattern]
  if (!alternatives) return [{ text: unescaped(pattern), typed, known: false }]

  return alternatives.flatMap((alternative): Argument[] => {
    // Bash expands the tilde in `of=~/x` too.
    const whole = alternative.replace(/(?<=^|^[a-zA-Z_]\w*=)~(?=\/|$)/, () => escaped(place.home))
    const text = unescaped(whole)
    // Left over are `~user`, zsh's `=program`, and an empty alternative, which vanishes.
    if (!reading.known || /^(~|=\w)/.test(whole) || (expands && !whole))
      return [{ text, typed, known: false }]
    if (!hasWildcard(whole)) return [{ text, typed, known: true }]
    const matches = filesMatching(whole, reading)
    if (!matches?.length) return [{ text, typed, known: matches !== undefined, glob: text }]
    return matches.map((match) => ({ text: match, typed, known: true, glob: text }))
  })
}

/** A part with its quoted characters escaped, so that only live wildcards stay special. */
function patternOf(part: WordPart, reading: Reading, inQuotes = false): string {
  switch (part.type) {
    case 'Literal':
      return inQuotes ? escaped(part.value) : unquoted(part.text, reading)
    case 'SingleQuoted':
      return escaped(part.value)
    case 'AnsiCQuoted':
      // Bash keeps a backslash and newline here, where the parser drops them.
      reading.known &&= !part.text.includes('\\\n')
      return escaped(part.value)
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.map((child) => patternOf(child, reading, true)).join('')
    case 'Glob':
      reading.known &&= /^(\*+|\?|\[[!^]?[\w.-]+\])$/.test(part.text)
      return part.text
    case 'BraceExpansion':
      reading.known &&= /^\{[\w./*@=+-]*(,[\w./*@=+-]*)+\}$/.test(part.text)
      return part.text
    case 'SimpleExpansion':
      return variable(part.text.slice(1), reading, inQuotes) ?? escaped(part.text)
    case 'CommandExpansion':
      return variable(part.text, reading, inQuotes) ?? escaped(part.text)
    case 'ParameterExpansion': {
      const value = variable(part.parameter, reading, inQuotes)
      reading.known &&= part.text === `\${${part.parameter}}`
      return value ?? escaped(part.text)
    }
    default:
      reading.known = false
      return escaped(part.text)
  }
}

function unquoted(text: string, reading: Reading): string {
  // A `$` that bash leaves alone starts an expansion in zsh: `$=x`, `$~x`. A last backslash may vanish.
  reading.known &&= !/\$.|\\$/s.test(text.replace(/\\./gs, '_'))
  return text.replace(/\\(.)|[*?[\]{},]/gs, (all, character?: string) =>
    character === '\n' ? '' : escaped(character ?? all),
  )
}

function variable(name: string, reading: Reading, inQuotes: boolean): string | undefined {
  const { place, folder } = reading
  const values = new Map([
    ['HOME', place.home],
    ['PWD', folder],
    ['VIBEWARD_HOME', place.dataFolder],
    ['?', '0'],
  ])
  const value = values.get(name) ?? reading.loopValues?.get(name)
  reading.known &&= value !== undefined && name !== 'VIBEWARD_HOME' && (inQuotes || !/[\s*?[]|^$/.test(value))
  return value === undefined ? undefined : escaped(value)
}

function filesMatching(pattern: string, { folder, place }: Reading): string[] | undefined {
  const base = pattern.startsWith('/') ? '/' : folder
  // How far `**` goes depends on the shell and its options.
  if (!place.namesIn || base === undefined || pattern.includes('**')) return undefined
  let found = ['']
  let matched = false
  for (const [index, segment] of pattern.split('/').entries()) {
    const wild = hasWildcard(segment)
    found = found.flatMap((parent) => {
      const prefix = index === 0 ? '' : `${parent}/`
      if (!wild && !matched) return [prefix + unescaped(segment)]
      const names = place.namesIn?.(joined(base, prefix))
      if (!names) return []
      if (segment === '' || segment === '.') return [prefix + segment]
      // Before bash 5.2, `.*` matches the parent folder.
      const offered = segment.startsWith('.') ? ['..', ...names] : names.filter((name) => name[0] !== '.')
      const kept = wild ? offered.filter((name) => matchesName(segment, name)) : [unescaped(segment)]
      return kept.map((name) => prefix + name)
    })
    matched ||= wild
    if (found.length > maxMatches) return undefined
  }
  return found.sort()
}
