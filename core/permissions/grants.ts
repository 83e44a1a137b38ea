import { looseSpellings } from './command-patterns'
import type { Part } from './parts'
import { spellingsOf } from './paths'
import { readRequest, type Request } from './request'
import { kindOf, leavesSandbox, toolKey } from './tools'
import type { Grant, CallFolders, ToolCall } from './types'

const sortedKeys = (_: string, value: unknown) =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value

function namedBy(part: Part, key: string): string[] {
  if (part.kind === 'fetch' && key === 'webfetch') return [part.host]
  return part.kind === 'file' && part.via === 'tool' && !part.guessed && part.real ? [part.real] : []
}

function subjectsOf({ key, command, parts, input }: Request): string[] {
  if (command !== undefined) return [command.trim()]
  const named = parts.some((part) => part.kind === 'doubt') ? [] : parts.flatMap((part) => namedBy(part, key))
  if (named.length > 0) return [...new Set(named)]
  return [Object.keys(input).length > 0 ? JSON.stringify(input, sortedKeys) : '']
}

/** What to remember of an answer: the call that was shown, never the whole tool. */
export function grantsFor(call: ToolCall, place: CallFolders, action: Grant['action']): Grant[] {
  return subjectsOf(readRequest(call, place)).map((subject) => ({ action, tool: call.tool, subject }))
}

/** Whether a remembered answer covers this tool. Tools of one kind share answers: allowing Write on a file allows Edit. */
function isFor({ tool, subject, isPrefix }: Grant, { key, kind }: Request): boolean {
  if (isPrefix) return false
  const granted = toolKey(tool)
  if (leavesSandbox(granted) !== leavesSandbox(key)) return false
  const shared = kind === 'shell' || ((kind === 'write' || kind === 'read') && subject.startsWith('/'))
  return granted === key || (shared && kindOf(granted) === kind)
}

export function isGranted(grants: Grant[], request: Request): boolean {
  const own = grants.filter((grant) => grant.action === 'allow' && isFor(grant, request))
  return (
    own.length > 0 && subjectsOf(request).every((subject) => own.some((grant) => grant.subject === subject))
  )
}

/** A granted `npm test` is still that command in `npm test | tail`, if it starts in the same folder. */
export function isGrantedPart(grants: Grant[], part: Part, request: Request, { cwd }: CallFolders): boolean {
  if (part.kind !== 'run' || request.kind !== 'shell' || part.lead !== '') return false
  const same = part.args.every((arg) => arg.known) && part.folders.every((folder) => folder === cwd)
  return (
    same &&
    grants.some((grant) => grant.action === 'allow' && grant.subject === part.typed && isFor(grant, request))
  )
}

/** A refusal also holds when the same command or file comes back inside another call. */
export function refusalOf(grants: Grant[], request: Request): Grant | undefined {
  const refusals = grants.filter((grant) => grant.action === 'deny')
  const subjects = refusals.length > 0 ? subjectsOf(request) : []
  return refusals.find((grant) => {
    if (isFor(grant, request) && subjects.includes(grant.subject)) return true
    if (leavesSandbox(toolKey(grant.tool)) && !leavesSandbox(request.key)) return false
    const kind = kindOf(toolKey(grant.tool))
    return request.parts.some((part) => {
      if (part.kind === 'run') return kind === 'shell' && looseSpellings(part).includes(grant.subject)
      return part.kind === 'file' && part.access === kind && spellingsOf(part).includes(grant.subject)
    })
  })
}
