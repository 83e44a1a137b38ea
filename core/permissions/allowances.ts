// How the allow list matches.
import { allowsRun, luaAllowsRun } from './command-patterns'
import type { Entry } from './entries'
import { matchesArgument, matchesHost, namesTool } from './matching'
import type { FileUse, Part } from './parts'
import { allowsPath } from './path-patterns'
import { isInsideAny } from './paths'
import { isInOwnTree } from './protected-paths'
import type { Request } from './request'
import type { CallFolders } from './types'

function allowsPart(entry: Entry, part: Part, request: Request, place: CallFolders): boolean {
  if (part.kind === 'file' && part.via === 'tool') {
    if (entry.form === 'path') return allowsPath(entry, part, place)
    const named = entry.form === 'bare' || (entry.form === 'text' && matchesArgument(entry.argument, request))
    return (
      named && (part.access === 'read' ? isInsideAny(place.roots, part.real) : isInOwnTree(part.real, place))
    )
  }
  switch (entry.form) {
    case 'bare':
      return true
    case 'command':
      if (request.kind !== 'shell' && entry.tool !== request.key) return false
      // Claude saves whole command lines, redirects and all, when told not to ask again.
      if (entry.argument === request.command?.trim()) return true
      return part.kind === 'run' && allowsRun(entry, part)
    case 'lua':
      return part.kind === 'run' && luaAllowsRun(entry.matches, part)
    case 'host':
      return part.kind === 'fetch' && matchesHost(entry.argument, part.host, entry.claudeFolder === undefined)
    case 'text':
      return part.kind === 'tool' && part.effect === 'none' && matchesArgument(entry.argument, request)
    default:
      return false
  }
}

export function entryAllowing(
  entries: Entry[],
  part: Part,
  request: Request,
  place: CallFolders,
): Entry | undefined {
  return entries.find((entry) => namesTool(entry, request.names) && allowsPart(entry, part, request, place))
}

/** Whether a file may be read unasked: it lies where the chat works, or a `Read(path)` entry names it. */
export function isReadable(entries: Entry[], file: FileUse, place: CallFolders): boolean {
  if (
    isInsideAny([...place.roots, ...place.readable, ...place.scratch, ...(place.additional ?? [])], file.real)
  )
    return true
  return entries.some(
    (entry) => entry.form === 'path' && entry.tool === 'read' && allowsPath(entry, file, place),
  )
}

/** Whether a part is allowed along with its command or tool, as the files that an allowed `cp` names are. */
export function followsItsCall(part: Part): boolean {
  if (part.kind === 'run') return part.role === 'wrapper'
  if (part.kind !== 'file' || part.via === 'redirect') return false
  if (part.via === 'tool') return part.guessed === true
  // A target that is only known later could be a protected file.
  return part.access === 'read' || part.real !== undefined
}
