// How the deny and ask lists match. They are read widely, where the allow list is read narrowly.
import { looseSpellings, mayRestrictRun, restrictsText } from './command-patterns'
import type { Entry } from './entries'
import { matchesArgument, matchesHost, namesTool } from './matching'
import type { FileUse, Part } from './parts'
import { restrictsBelow, restrictsAny } from './path-patterns'
import type { Request } from './request'
import type { CallFolders } from './types'
import { matchesText } from './wildcard'

/** `maybe`: the entry is malformed, or it depends on words that are only known once the command runs. */
type Match = 'yes' | 'maybe' | undefined

export interface Restriction {
  entry: Entry
  certain: boolean
}

const when = (matches: boolean): Match => (matches ? 'yes' : undefined)

const fileNames = (file: FileUse) => (file.access === 'read' ? ['read'] : ['edit', 'write'])

function matchTexts(entry: Entry, texts: string[]): Match {
  if (entry.form === 'command') return when(texts.some((text) => restrictsText(entry, text)))
  if (entry.form !== 'lua') return undefined
  const results = texts.map(entry.matches)
  return results.includes(true) ? 'yes' : results.includes(undefined) ? 'maybe' : undefined
}

/** Claude's `Tool(field:value)`, as in `Agent(model:opus)`. */
function matchesField({ text, claudeFolder }: Entry, { input }: Request): boolean {
  const [, field = '', pattern = ''] =
    (claudeFolder !== undefined && /^[^(]+\((\w+):(.+)\)$/s.exec(text)) || []
  const value = input[field]
  const isScalar = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
  // `Bash(timeout:*)` means the program.
  return isScalar && !/^bash\(\w+:\*\)$/i.test(text) && matchesText(pattern.trim(), String(value))
}

function matchCall(entry: Entry, request: Request): Match {
  if (!namesTool(entry, request.names)) return undefined
  if (entry.form === 'bare' || matchesField(entry, request)) return 'yes'
  if (entry.form === 'malformed') return 'maybe'
  if (entry.form === 'text') return when(matchesArgument(entry.argument.toLowerCase(), request, true))
  return request.command === undefined ? undefined : matchTexts(entry, [request.command.trim()])
}

function matchFiles(entry: Entry, files: FileUse[], request: Request, place: CallFolders): Match {
  const meant = files.filter((file) =>
    namesTool(entry, [...fileNames(file), ...(file.via === 'tool' ? request.names : [])]),
  )
  if (entry.form === 'path') return when(restrictsAny(entry, meant, place))
  // A bare `Edit` entry also matches the files that a shell command writes.
  if (meant.every((file) => file.via === 'tool' || file.guessed)) return undefined
  return entry.form === 'malformed' ? 'maybe' : when(entry.form === 'bare')
}

function matchPart(entry: Entry, part: Part, request: Request): Match {
  if (part.kind === 'run' && namesTool(entry, ['bash', request.key])) {
    const match = when(entry.form === 'bare') ?? matchTexts(entry, looseSpellings(part))
    return match ?? (entry.form === 'command' && mayRestrictRun(entry, part) ? 'maybe' : undefined)
  }
  const isHost = part.kind === 'fetch' && entry.form === 'host' && namesTool(entry, request.names)
  return when(isHost && matchesHost(entry.argument, part.host, true))
}

/** The first entry that surely matches the call or one of the parts, else one that may. */
export function restrictionOn(
  entries: Entry[],
  request: Request,
  parts: Part[],
  place: CallFolders,
): Restriction | undefined {
  const files = parts.filter((part) => part.kind === 'file')
  let possible: Restriction | undefined
  for (const entry of entries) {
    const matches = [
      matchCall(entry, request),
      matchFiles(entry, files, request, place),
      ...parts.map((part) => matchPart(entry, part, request)),
    ]
    if (matches.includes('yes')) return { entry, certain: true }
    if (matches.includes('maybe')) possible ??= { entry, certain: false }
  }
  return possible
}

/** An entry that may restrict a file which a command reaches without naming it, as `grep -r` does in a folder. */
export function restrictionNear(entries: Entry[], file: FileUse, place: CallFolders): Entry | undefined {
  return entries.find((entry) => {
    if (!namesTool(entry, fileNames(file))) return false
    return entry.form !== 'path' || file.real === undefined || restrictsBelow(entry, file, place)
  })
}
