import { luaMatcher, type LuaMatcher } from './lua-pattern'
import { quoted } from './parts'
import { hostOf } from './request'
import { kindOf, toolKey } from './tools'
import type { PermissionLists, PermissionRule, Policy } from './types'
import { alternativesOf } from './wildcard'

const maxEntryLength = 4096
const maxPathPattern = 512
const maxRemembered = 5000

export type Pattern =
  | { form: 'bare' }
  | { form: 'command' | 'path' | 'host' | 'text'; argument: string }
  | { form: 'lua'; matches: LuaMatcher }
  | { form: 'malformed'; problem: string }

/** A list entry, or one condition of a rule. */
export type Entry = Pattern & {
  /** A tool key, perhaps with `*`. */
  tool: string
  text: string
  /** Where it is written, for the reason. */
  origin: string
  by: 'list' | 'rule'
  message?: string
  /** Set for entries in Claude's syntax: the folder that `/path` starts at. */
  claudeFolder?: string
}

const malformed = (problem: string): Pattern => ({ form: 'malformed', problem })

function pathPattern(argument: string): Pattern {
  const fits = argument.length <= maxPathPattern && alternativesOf(argument) !== undefined
  return fits ? { form: 'path', argument } : malformed('The path pattern is too long. Split it into several.')
}

function hostPattern(text: string): Pattern {
  const typed = text.replace(/^domain:\s*/, '')
  // Through the URL parser, so that letter case and international names compare as they do in a request.
  const host = /[/:@\s?#]/.test(typed.replace(/^\[.*\]$/, '')) ? undefined : hostOf(`https://${typed}`)
  return host
    ? { form: 'host', argument: host }
    : malformed('Name a host only, such as github.com or *.github.com.')
}

function patternOf(tool: string, argument: string | undefined): Pattern {
  if (argument === undefined) return { form: 'bare' }
  if (argument === '' || argument === ':*')
    return malformed('Put a pattern in the brackets, or leave them out.')
  const kind = kindOf(tool)
  if (kind === 'read' || kind === 'write') return pathPattern(argument)
  if (argument === '*') return { form: 'bare' }
  if (kind === 'shell' || tool === 'powershell') return { form: 'command', argument }
  return kind === 'web' ? hostPattern(argument) : { form: 'text', argument }
}

const parsed = new Map<string, Entry>()

/** Remembered, because settings with hundreds of entries are consulted on every call. */
export function parseEntry(typed: string, list = 'the list', claudeFolder?: string): Entry {
  const key = `${list}\0${claudeFolder}\0${typed}`
  const entry = parsed.get(key) ?? readEntry(typed, list, claudeFolder)
  if (parsed.size >= maxRemembered) parsed.clear()
  parsed.set(key, entry)
  return entry
}

function readEntry(typed: string, list: string, claudeFolder: string | undefined): Entry {
  const text = typed.trim()
  const [, name = '', rest = ''] = /^([\w*.-]*)\s*(.*)$/s.exec(text) ?? []
  const tool = toolKey(name)
  const shaped = name !== '' && (rest === '' || (rest.startsWith('(') && rest.endsWith(')')))
  let pattern = malformed('Write it as Tool or Tool(pattern), such as Bash(git:*).')
  if (text.length > maxEntryLength)
    pattern = malformed(`An entry can have ${maxEntryLength} characters at most.`)
  else if (shaped) pattern = patternOf(tool, rest ? rest.slice(1, -1).trim() : undefined)
  return { ...pattern, tool, text, origin: list, by: 'list', claudeFolder }
}

function ruleEntries({
  tools,
  paths = [],
  commands = [],
  patterns = [],
  domains = [],
  message,
}: PermissionRule): Entry[] {
  return tools.flatMap((name) => {
    const tool = toolKey(name)
    const kind = kindOf(tool)
    const entry = (text: string, pattern: Pattern): Entry => ({
      ...pattern,
      tool,
      text,
      origin: 'permissions.rules',
      by: 'rule',
      message,
    })
    if (kind === 'web') return domains.map((domain) => entry(domain, hostPattern(domain)))
    if (kind === 'read' || kind === 'write' || kind === 'search')
      return paths.map((path) => entry(path, pathPattern(path)))
    if (kind !== 'shell') return []
    return [
      ...commands.map((command) => entry(command, patternOf(tool, `${command}:*`))),
      ...patterns.map((pattern) => {
        const matches = pattern.length > maxEntryLength ? undefined : luaMatcher(pattern)
        return entry(pattern, matches ? { form: 'lua', matches } : malformed('It is no valid Lua pattern.'))
      }),
    ]
  })
}

/** `Edit` or `Write` alone, as in the shipped list. In `default` mode, which asks before edits, it allows nothing. */
export const allowsAllEdits = ({ form, tool }: Entry) =>
  form === 'bare' && (tool === 'edit' || tool === 'write')

/** One list from all sources: the chat, the person's Claude settings, the rules and kept prefixes. */
export function entriesOf({ chat, inherited, rules, grants }: Policy, list: keyof PermissionLists): Entry[] {
  const asksBeforeEdits = list === 'allow' && chat.mode === 'default'
  return [
    ...chat[list]
      .map((text) => parseEntry(text, `this chat's ${list} list`))
      .filter((entry) => !(asksBeforeEdits && allowsAllEdits(entry))),
    ...inherited.flatMap(({ source, directory, ...lists }) =>
      lists[list].map((text) => parseEntry(text, `the ${list} list of ${source}`, directory)),
    ),
    ...rules.filter((rule) => rule.action === list).flatMap(ruleEntries),
    // In Claude's syntax, where a command with no `*` is exact.
    ...grants
      .filter(({ isPrefix, action }) => isPrefix && action === list)
      .map(({ tool, subject }) => parseEntry(`${tool}(${subject})`, 'your earlier answers', '/')),
  ]
}

export const cited = ({ text, origin }: Entry) => `${quoted(text)} in ${origin}`

/** The paths that a deny list and the rules keep from being read, as `Read(...)` entries. */
export function readDenials(deny: string[], rules: PermissionRule[]): string[] {
  const ruled = rules.filter(({ action }) => action === 'deny').flatMap(ruleEntries)
  return [...deny.map((text) => parseEntry(text)), ...ruled].flatMap((entry) =>
    entry.form === 'path' && entry.tool === 'read' ? `Read(${entry.argument})` : [],
  )
}
