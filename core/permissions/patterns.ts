import { entryAllowing, followsItsCall } from './allowances'
import { parseEntry } from './entries'
import { argumentFields } from './matching'
import type { Part } from './parts'
import { isInsideAny } from './paths'
import { inDataFolder } from './protected-paths'
import { readRequest } from './request'
import { safeguardIn } from './safeguards'
import { kindOf, toolKey } from './tools'
import type { CallFolders, ToolCall } from './types'

/** The tools offered for the lists. Any other name is valid too, since CLIs and MCP servers add their own. */
export const knownTools = [
  'Read',
  'Edit',
  'Write',
  'Bash',
  'Glob',
  'Grep',
  'WebSearch',
  'WebFetch',
  'Skill',
  'StructuredOutput',
  'Task',
  'Agent',
]

/** Why a list entry could never match, and how to write it. */
export function entryProblem(text: string): string | undefined {
  const entry = parseEntry(text)
  if (entry.form === 'malformed') return entry.problem
  const takesPattern = entry.form !== 'text' || argumentFields.has(entry.tool)
  return takesPattern ? undefined : 'This tool takes no pattern. Write its name alone.'
}

/** A warning for an entry whose tool may be misspelt. A deny entry with a typo would silently deny nothing. */
export function doubtAbout(entry: string): string | undefined {
  const tool = toolKey(entry.replace(/\(.*/s, '').trim())
  if (kindOf(tool) !== 'unknown' || /^mcp__|\*|^sendmessage$/.test(tool)) return undefined
  return `"${entry}" names no tool that Vibeward knows. It is kept as written.`
}

/** Why only the person can allow a call. */
export function safeguardOnCall(call: ToolCall, place: CallFolders): string | undefined {
  return safeguardIn(readRequest(call, place).parts, place)
}

/** Whether an orchestrator may approve a call: the entries cover every part, and no safeguard needs the person. */
export function scopeCovers(entries: string[], call: ToolCall, place: CallFolders): boolean {
  const request = readRequest(call, place)
  const { parts } = request
  if (safeguardIn(parts, place) || parts.some((part) => part.kind === 'file' && inDataFolder(part, place)))
    return false
  const staysInside = (part: Part) =>
    part.kind === 'run' &&
    part.role === 'move' &&
    part.variables === 'none' &&
    part.files.every((file) => isInsideAny(place.roots, file.real))
  const scope = entries.map((entry) => parseEntry(entry))
  const isCovered = (part: Part) => entryAllowing(scope, part, request, place) !== undefined
  return (
    parts.some(isCovered) &&
    parts.every((part) => followsItsCall(part) || staysInside(part) || isCovered(part))
  )
}
