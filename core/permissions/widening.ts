import { stemOf } from './command-patterns'
import { allowsAllEdits, parseEntry, type Entry } from './entries'
import { namesTool } from './matching'
import { namesWorktrees } from './protected-paths'
import { namesSecretFile } from './secret-files'
import { wrappers } from './shell/wrappers'
import { kindOf, namesOf } from './tools'
import type { ChatPermissions, PermissionMode } from './types'

/**
 * From the strictest mode to the widest. One exception: `default` ignores a bare `Edit` on the allow list, which
 * stricter modes honour.
 */
const modesByWidth: PermissionMode[] = [
  'plan',
  'dontAsk',
  'default',
  'acceptEdits',
  'sandboxed',
  'auto',
  'bypassPermissions',
]

const namesFor = ({ tool }: Entry) => namesOf(tool, kindOf(tool))

const argumentOf = (entry: Entry) =>
  'argument' in entry ? entry.argument : entry.form === 'bare' ? '' : entry.text

/** `git status` lies within `git:*`. With quotes, options or a wrapper in it, a longer command may do more. */
function extendsCommand(wide: Entry, narrow: Entry): boolean {
  if (wide.form !== 'command' || narrow.form !== 'command') return false
  const [start, words] = [stemOf(wide).stem.split(' '), stemOf(narrow).stem.split(' ')]
  const isPlain =
    words.every((word) => /^\w[\w./:-]*$/.test(word)) && !wrappers.has(words[0]?.toLowerCase() ?? '')
  return isPlain && start.every((word, index) => word === words[index])
}

/** Whether `wide` surely matches all that `narrow` does. In doubt it does not, which costs one confirmation. */
function includes(wide: Entry, narrow: Entry, restricts: boolean): boolean {
  if (wide.tool === narrow.tool && wide.form === narrow.form && argumentOf(wide) === argumentOf(narrow))
    return true
  if (wide.tool === narrow.tool && extendsCommand(wide, narrow)) return true
  if (wide.form !== 'bare' || !namesTool(wide, namesFor(narrow))) return false
  if (narrow.form !== 'path') return !restricts || wide.tool === narrow.tool || narrow.form !== 'malformed'
  // `Read` does not include `Read(path)` in a deny list, since that also matches words that only may be paths.
  // In an allow list it includes only paths inside the project.
  if (restricts) return false
  const path = narrow.argument
  // A bare allowance also leaves out secret files and other chats' worktrees.
  return !/^[/~]|\.\.|[{\\]/.test(path) && !namesSecretFile(path) && !namesWorktrees(path)
}

/** Reading the project and the tools that change nothing need no entry, so listing them adds nothing. */
const addsNothing = ({ form, tool }: Entry) =>
  form === 'malformed' || (form === 'bare' && /^(read|glob|grep|skill|structuredoutput)$/.test(tool))

function compare(next: ChatPermissions, limit: ChatPermissions) {
  const beyond = (texts: string[], cover: string[], restricts: boolean) => {
    const known = new Set(cover)
    const entries = cover.map((text) => parseEntry(text))
    return [...new Set(texts)].filter((text) => {
      if (known.has(text)) return false
      const entry = parseEntry(text)
      return (restricts || !addsNothing(entry)) && !entries.some((wide) => includes(wide, entry, restricts))
    })
  }
  const widerMode = modesByWidth.indexOf(next.mode) > modesByWidth.indexOf(limit.mode)
  const isAllEdits = (text: string) => allowsAllEdits(parseEntry(text))
  const inForce = limit.allow.filter((text) => limit.mode !== 'default' || !isAllEdits(text))
  // A bare `Edit` has no effect in `default` mode, so it may stay. In dontAsk mode it would take effect.
  const mayKeep = (text: string) =>
    next.mode !== 'dontAsk' && isAllEdits(text) && beyond([text], limit.allow, false).length === 0
  return {
    widerMode,
    allowed: beyond(next.allow, inForce, false).filter((text) => !mayKeep(text)),
    unasked: beyond(limit.ask, [...next.ask, ...next.deny], true),
    undenied: beyond(limit.deny, next.deny, true),
  }
}

/** Each way in which `next` grants more than `confirmed`, as a phrase such as "allows Bash". */
export function widenings(next: ChatPermissions, confirmed: ChatPermissions): string[] {
  const { widerMode, allowed, unasked, undenied } = compare(next, confirmed)
  return [
    ...(widerMode ? [`switches to ${next.mode} mode`] : []),
    ...allowed.map((entry) => `allows ${entry}`),
    ...unasked.map((entry) => `no longer asks about ${entry}`),
    ...undenied.map((entry) => `no longer denies ${entry}`),
  ]
}

/** What both allow. Of `Bash` and `Bash(git:*)`, that is the second. */
export function commonTo(one: ChatPermissions, other: ChatPermissions): ChatPermissions {
  const kept = within(one, other)
  const allowedBy = (own: ChatPermissions, limit: ChatPermissions) =>
    within(within({ ...own, mode: kept.mode }, limit), own).allow
  return { ...kept, allow: [...new Set([...allowedBy(one, other), ...allowedBy(other, one)])] }
}

/** `next` with each widening taken back. What it narrows stays. */
export function within(next: ChatPermissions, limit: ChatPermissions): ChatPermissions {
  const { widerMode, allowed, unasked, undenied } = compare(next, limit)
  return {
    mode: widerMode ? limit.mode : next.mode,
    allow: next.allow.filter((entry) => !allowed.includes(entry)),
    ask: [...next.ask, ...unasked],
    deny: [...next.deny, ...undenied],
  }
}
