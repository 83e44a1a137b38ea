import { editorCodeParts } from './editor-code'
import { doubt, quoted, type Part, type ToolUse } from './parts'
import { fileParts, joined, normalized, type FileRole } from './paths'
import { searchFor } from './search-filter'
import { shellParts } from './shell/script'
import { codeFieldOf, isEditorTool, isOnBuffer, kindOf, namesOf, toolKey, type ToolKind } from './tools'
import type { CallFolders, ToolCall } from './types'
import { alternativesOf } from './wildcard'

/** A tool call, read into the parts that are judged. */
export interface Request extends ToolCall {
  key: string
  kind: ToolKind
  /** Every name under which a list can mean the tool. */
  names: string[]
  /** The shell command or code that it runs. */
  command?: string
  parts: Part[]
}

const maxSearchGlob = 1024

const using = (effect: ToolUse['effect']): ToolUse => ({ kind: 'tool', effect })

const textsIn = (...values: unknown[]) =>
  values.filter((value): value is string => typeof value === 'string' && value !== '')

const absolute = (path: string, folder: string, { home }: CallFolders) =>
  joined(
    folder,
    path.replace(/^~(?=\/|$)/, () => home),
  )

function pathParts(path: string, role: FileRole, place: CallFolders): Part[] {
  // One CLI hands `link/../x` to the system as it is, another tidies and trims it first.
  const asGiven = absolute(path, place.cwd, place)
  const tidied = absolute(path.trim(), place.cwd, place)
  const readings = new Set([asGiven, tidied.includes('..') ? normalized(tidied) : tidied])
  return [...readings].flatMap((reading) => fileParts(reading, role, place))
}

function fileToolParts(
  { tool, input }: ToolCall,
  key: string,
  access: FileRole['access'],
  place: CallFolders,
): Part[] {
  const paths = textsIn(input.file_path, input.notebook_path, input.filepath)
  if (paths.length === 0) {
    const isUnnamedBuffer = isOnBuffer(key)
    return [
      isUnnamedBuffer
        ? using(access === 'read' ? 'none' : 'edit')
        : doubt('unreadable', `${tool} names no file.`),
    ]
  }
  return paths.flatMap((path) => {
    const parts = pathParts(path, { access, via: 'tool' }, place)
    // Neovim runs `term://command`, and expands backticks and variables in a file name.
    if (!isEditorTool(key) || !/^[\w+.-]+:\/\/|`|^[$+!%#]|\|/.test(path)) return parts
    const command = /^term:\/\/(?:.*\/\/(?:\d+:)?)?(.*)/s.exec(path)?.[1]
    const inner = editorCodeParts(command === undefined ? path : `!${command}`, place)
    return [...parts, ...inner, doubt('hidden', `${quoted(path)} is more than a file name to Neovim.`)]
  })
}

function searchParts({ input }: ToolCall, key: string, place: CallFolders): Part[] {
  const folder = textsIn(input.path)[0] ?? place.cwd
  const unopened = key === 'glob'
  const filter = textsIn(unopened ? input.pattern : input.glob)[0] ?? ''
  // With several patterns or an exclusion in it, the filter is not relied on.
  const isOnePattern = /^[^\s!]{1,200}$/.test(filter) && !filter.replace(/\{[^}]*\}/g, '').includes(',')
  const search = searchFor(textsIn(input.pattern), isOnePattern ? [filter] : [])
  const parts = pathParts(
    folder,
    key === 'grep'
      ? { access: 'read', via: 'tool', reach: 'all', search }
      : { access: 'read', via: 'tool', unopened },
    place,
  )
  const alternatives = filter.length > maxSearchGlob ? undefined : alternativesOf(filter)
  if (!alternatives) return [...parts, doubt('unreadable', 'The file pattern is too long to be checked.')]

  const base = absolute(folder, place.cwd, place)
  for (const glob of key === 'grep' ? alternatives.flatMap((each) => each.split(/[\s,]+/)) : alternatives) {
    if (glob === '' || glob.startsWith('!')) continue
    // `**/.env*` names .env as plainly as a path does.
    const named = absolute(glob.replaceAll('**/', '').replace(/\*+(?=[^/]*$)/g, ''), base, place)
    parts.push(...fileParts(named, { access: 'read', via: 'tool', guessed: true, unopened }, place))
    if (key !== 'glob') continue
    const fixed = /^[^*?[{]*\//.exec(glob)?.[0] ?? ''
    if (fixed) parts.push(...fileParts(absolute(fixed, base, place), { access: 'read', via: 'tool' }, place))
    if (glob.slice(fixed.length).split('/').includes('..')) {
      parts.push(doubt('hidden', `Where ${quoted(glob)} leads is only known once it runs.`))
    }
  }
  return parts
}

export function hostOf(url: string): string | undefined {
  const parsed = URL.canParse(url) ? new URL(url) : undefined
  return parsed && /^https?:$/.test(parsed.protocol) ? parsed.hostname.replace(/\.$/, '') : undefined
}

function webParts({ input }: ToolCall, key: string): Part[] {
  const domains = Array.isArray(input.allowed_domains) ? textsIn(...(input.allowed_domains as unknown[])) : []
  const urls =
    key === 'webfetch' ? [textsIn(input.url)[0] ?? ''] : domains.map((domain) => `https://${domain}`)
  if (urls.length === 0) return [using('network')]
  return urls.map((url) => {
    const host = hostOf(url)
    return host ? { kind: 'fetch', host } : doubt('unreadable', `${quoted(url)} is no web address.`)
  })
}

function partsOf(request: Omit<Request, 'parts'>, place: CallFolders): Part[] {
  const { key, kind, command } = request
  switch (kind) {
    case 'shell':
      if (command !== undefined) return shellParts(command, place)
      return [key === 'bash' ? doubt('unreadable', 'Bash names no command.') : using('code')]
    case 'code':
      return [
        using('code'),
        ...editorCodeParts(key === 'powershell' ? `!${command}` : (command ?? ''), place),
      ]
    case 'read':
    case 'write':
      return fileToolParts(request, key, kind, place)
    case 'search':
      return searchParts(request, key, place)
    case 'web':
      return webParts(request, key)
    case 'harmless':
      return [using('none')]
    case 'unknown':
      return [using('unknown')]
  }
}

/** Never throws: what cannot be read becomes a doubt, which asks. */
export function readRequest(
  { tool, input, staysInChat, searchesDenied, inSandbox }: ToolCall,
  place: CallFolders,
): Request {
  const key = toolKey(tool)
  const kind = key === 'sendmessage' && staysInChat ? 'harmless' : kindOf(key, input)
  const command = kind === 'shell' || kind === 'code' ? textsIn(input[codeFieldOf(key)])[0] : undefined
  const request = { tool, input, searchesDenied, inSandbox, key, kind, names: namesOf(key, kind), command }
  try {
    if (!place.cwd.startsWith('/')) throw new Error(`${place.cwd} is no POSIX path`)
    return { ...request, parts: partsOf(request, place) }
  } catch (error) {
    return {
      ...request,
      parts: [doubt('unreadable', `The call could not be checked: ${quoted(String(error))}.`)],
    }
  }
}
