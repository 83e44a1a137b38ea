import { entryAllowing, followsItsCall, isReadable } from './allowances'
import { cited, entriesOf, type Entry } from './entries'
import { isGranted, isGrantedPart, refusalOf } from './grants'
import { mayWrite, quoted, type Part } from './parts'
import { isInsideAny } from './paths'
import { prefixFor } from './prefixes'
import { inDataFolder, isInOwnTree } from './protected-paths'
import { readRequest, type Request } from './request'
import { restrictionNear, restrictionOn, type Restriction } from './restrictions'
import { safeguardIn } from './safeguards'
import { isBeyondSandbox } from './sandbox'
import { defaultDenial } from './shell/dangers'
import { leavesSandbox } from './tools'
import type { PermissionLists, CallFolders, Policy, ToolCall, Judgement } from './types'

/** One call, with everything that it is judged by. */
interface Case extends Record<keyof PermissionLists, Entry[]> {
  request: Request
  policy: Policy
  place: CallFolders
}

const mostPrefixes = 4

const allow = (by: Judgement['by'], reason: string): Judgement => ({ action: 'allow', by, reason })
const ask = (by: Judgement['by'], reason: string): Judgement => ({ action: 'ask', by, reason })
const deny = (by: Judgement['by'], reason: string): Judgement => ({ action: 'deny', by, reason })

/** These tools already put a question to the person, so an entry on the ask list adds no approval in front of them. */
const isQuestion = ({ key }: Request) => key === 'askuserquestion' || key === 'exitplanmode'

/** Judges one tool call. Whatever goes wrong, it never allows by accident. */
export function decide(call: ToolCall, policy: Policy, place: CallFolders): Judgement {
  try {
    const judgement = judge(caseOf(call, policy, place))
    if (judgement.action !== 'ask' || policy.chat.mode !== 'dontAsk') return judgement
    return deny('mode', `${judgement.reason} In dontAsk mode, that is a denial.`)
  } catch (error) {
    return deny('default', `The call could not be checked: ${quoted(String(error))}.`)
  }
}

/** What "Always" could keep for a command: a prefix for each part that nothing allows yet. */
export function prefixesFor(call: ToolCall, policy: Policy, place: CallFolders): string[] | undefined {
  const at = caseOf(call, policy, place)
  const { request } = at
  const prefixes = request.parts.flatMap((part) =>
    part.kind === 'run' &&
    !isGrantedPart(policy.grants, part, request, place) &&
    partJudgement(part, at)?.action === 'ask'
      ? [prefixFor(part)]
      : [],
  )
  const offered = [...new Set(prefixes.filter((prefix) => prefix !== undefined))]
  const isWorthIt = offered.length > 0 && offered.length <= mostPrefixes
  return request.kind === 'shell' && isWorthIt && !prefixes.includes(undefined) ? offered : undefined
}

function caseOf(call: ToolCall, policy: Policy, place: CallFolders): Case {
  return {
    request: readRequest(call, place),
    policy,
    place,
    allow: entriesOf(policy, 'allow'),
    ask: entriesOf(policy, 'ask'),
    deny: entriesOf(policy, 'deny'),
  }
}

function judge(at: Case): Judgement {
  const { request, policy, place } = at
  const { mode } = policy.chat
  const denied = restrictionOn(at.deny, request, request.parts, place)
  const refusal = refusalIn(at, denied) ?? (mode === 'plan' ? planJudgement(at) : undefined)
  if (refusal) return refusal
  if (isGranted(policy.grants, request)) return allow('grant', 'You allowed this before.')

  for (const part of request.parts) {
    if (part.kind === 'doubt' && part.level === 'unreadable') return ask('default', part.reason)
  }
  if (denied) return ask(denied.entry.by, possibly(denied.entry))
  if (mode === 'bypassPermissions') return allow('mode', 'bypassPermissions mode allows it.')

  const open = request.parts.filter((part) => !isGrantedPart(policy.grants, part, request, place))
  const asked = isQuestion(request) ? undefined : restrictionOn(at.ask, request, open, place)
  if (asked) return ask('list', asked.certain ? `It matches ${cited(asked.entry)}.` : possibly(asked.entry))
  const safeguard = safeguardIn(open, place, at.allow)
  if (safeguard) return ask('default', safeguard)

  const judgements = open.flatMap((part) => partJudgement(part, at) ?? [])
  if (open.length < request.parts.length) judgements.push(allow('grant', 'You allowed this before.'))
  const restricted = judgements.find(({ action, by }) => action === 'ask' && by !== 'default')
  const lacking = judgements.find(({ action }) => action === 'ask')
  if (lacking)
    return (
      restricted ??
      (mode === 'auto' ? allow('mode', "auto mode leaves it to the CLI's own review.") : lacking)
    )
  return (
    judgements.find(({ by }) => by === 'sandbox') ??
    judgements.find(({ by }) => by !== 'default') ??
    judgements[0] ??
    allow('default', 'It runs no program.')
  )
}

function possibly(entry: Entry): string {
  return entry.form === 'malformed'
    ? `${cited(entry)} cannot be read. ${entry.problem}`
    : `It may match ${cited(entry)}.`
}

/** The denials that hold in every mode, whatever the person allowed before. */
function refusalIn({ request, policy, place }: Case, denied: Restriction | undefined): Judgement | undefined {
  // The CLI would move to a folder in which the chat's changes are neither listed nor undone.
  if (request.key === 'enterworktree')
    return deny(
      'default',
      'Use the nvim_worktree tool of the vibing-nvim server, which moves the whole chat.',
    )
  for (const part of request.parts) {
    if (part.kind === 'file' && inDataFolder(part, place)) {
      return deny('default', `${quoted(part.named)} is in Vibeward's data folder, which agents may not use.`)
    }
    const danger = part.kind === 'run' && policy.defaultDenyRules && defaultDenial(part, place)
    if (danger) return deny('rule', `The default deny rules forbid ${danger}: ${quoted(part.typed)}.`)
  }
  if (denied?.certain)
    return deny(denied.entry.by, denied.entry.message || `It is denied by ${cited(denied.entry)}.`)
  const refusal = refusalOf(policy.grants, request)
  return refusal && deny('grant', `The user denied ${quoted(refusal.subject || refusal.tool)} earlier.`)
}

/** In plan mode an edit is denied, and a command that may write asks, whatever the lists and earlier answers allow. */
function planJudgement({ request, place }: Case): Judgement | undefined {
  const changes = request.parts.filter(
    (part) => mayWrite(part) && !(part.kind === 'file' && isInsideAny(place.scratch, part.real)),
  )
  if (
    changes.some(
      (part) => (part.kind === 'file' && !part.guessed) || (part.kind === 'tool' && part.effect === 'edit'),
    )
  ) {
    return deny('mode', 'Plan mode changes no files. Present the plan first.')
  }
  return (
    changes[0] &&
    ask('mode', `In plan mode, ${shown(changes[0], request)} asks, as it may change the project.`)
  )
}

function shown(part: Part, { tool }: Request): string {
  switch (part.kind) {
    case 'run':
      return quoted(`${part.lead} ${part.typed}`.trim())
    case 'file':
      return `${part.access === 'read' ? 'reading' : 'writing'} ${quoted(part.real ?? part.named)}`
    case 'fetch':
      return `${tool} on ${quoted(part.host)}`
    default:
      return quoted(tool)
  }
}

/** Stands for `sandbox.autoAllowBashIfSandboxed` among the allowances from Claude's settings. */
export const sandboxedCommands = 'SandboxedCommands'

/** Whether this part runs unasked because the sandbox confines it. */
function isLeftToSandbox(part: Part, { request, policy, place, ...lists }: Case): boolean {
  const isWanted =
    policy.chat.mode === 'sandboxed' || lists.allow.some(({ text }) => text === sandboxedCommands)
  if (!request.inSandbox || !isWanted || [...lists.deny, ...lists.ask].some(isBeyondSandbox)) return false
  return !(
    part.kind === 'file' &&
    part.access === 'write' &&
    isInsideAny(place.roots, part.real) &&
    !isInOwnTree(part.real, place)
  )
}

/** Allows a part or asks about it. Undefined for one that is allowed along with its command or tool. */
function partJudgement(part: Part, at: Case): Judgement | undefined {
  const { request, policy, place } = at
  const isVagueRead = part.kind === 'file' && part.via !== 'tool' && !part.guessed && part.real === undefined
  if (followsItsCall(part) && !isVagueRead) return undefined
  const searchesAll = request.searchesDenied && part.kind === 'file' && part.reach
  const met = searchesAll && restrictionNear([...at.deny, ...at.ask], part, place)
  if (met) return ask(met.by, possibly(met))
  const entry = entryAllowing(at.allow, part, request, place)
  if (entry) return allow(entry.by, `It is allowed by ${cited(entry)}.`)

  if (leavesSandbox(request.key) && !followsItsCall(part))
    return ask('default', 'The command would run outside the sandbox, with the network and all your files.')
  const isReadOnly = part.kind === 'run' && part.role !== 'other' && part.variables === 'none'
  for (const file of isReadOnly ? part.files : isVagueRead ? [part] : []) {
    const near = restrictionNear([...at.deny, ...at.ask], file, place)
    if (near) return ask(near.by, possibly(near))
  }
  if (followsItsCall(part)) return undefined
  const outside = isReadOnly && part.files.find((file) => !isReadable(at.allow, file, place))
  if (isReadOnly && !outside) return allow('default', 'It only reads, inside the project.')
  if (isLeftToSandbox(part, at)) return allow('sandbox', 'It runs in the sandbox.')
  if (outside) {
    return ask(
      'default',
      `${shown(part, request)} may read outside the project: ${quoted(outside.real ?? outside.named)}.`,
    )
  }

  const acceptsEdits = policy.chat.mode === 'acceptEdits' || policy.chat.mode === 'sandboxed'
  if (part.kind === 'doubt') return ask('default', part.reason)
  if (part.kind === 'tool' && part.effect === 'none')
    return allow('default', `${request.tool} runs and writes nothing.`)
  if (part.kind === 'tool' && part.effect === 'edit' && acceptsEdits)
    return allow('mode', `${policy.chat.mode} mode allows it.`)
  if (part.kind === 'file') {
    if (part.access === 'read' && isReadable(at.allow, part, place)) return allow('default', 'It only reads.')
    if (isInsideAny(place.scratch, part.real)) return allow('default', "It writes the CLI's own notes.")
    const inside = isInOwnTree(part.real, place)
    if (inside && part.via === 'tool' && acceptsEdits)
      return allow('mode', `${policy.chat.mode} mode allows it.`)
    if (inside && part.via === 'tool' && policy.chat.mode === 'default')
      return ask('default', 'This chat asks before edits.')
    if (!inside && part.real) {
      const where = isInsideAny(place.roots, part.real) ? "this chat's working tree" : 'the project'
      return ask('default', `Nothing allows ${shown(part, request)}, outside ${where}.`)
    }
  }
  return ask('default', `Nothing allows ${shown(part, request)}.`)
}
