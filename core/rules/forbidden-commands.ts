import { parseEntry } from '../permissions/entries'
import type { Part } from '../permissions/parts'
import { readRequest, type Request } from '../permissions/request'
import { restrictionOn } from '../permissions/restrictions'
import type { CallFolders, ToolCall } from '../permissions/types'
import type { RuleCheck } from './checks'

/** Only a command's words count here, so it needs no real folders. */
const nowhere: CallFolders = {
  cwd: '/project',
  tree: '/project',
  roots: ['/project'],
  home: '/home',
  dataFolder: '/data',
  agentFiles: { config: [], logins: [] },
  readable: [],
  scratch: [],
  realPath: (path) => path,
}

const isDenied = (pattern: string, request: Request, parts: Part[]) =>
  restrictionOn([parseEntry(`Bash(${pattern})`)], request, parts, nowhere)?.certain

/** A subcommand's options may stand anywhere: `git push origin main --force` is `git push --force`. */
function hasOptionsLater(pattern: string, request: Request): boolean {
  const [, start, options] = /^(\w\S*(?: \w\S*)+)((?: --?\w[\w-]*)+)$/.exec(pattern) ?? []
  if (!start || !options) return false
  const wanted = options.trim().split(' ')
  return request.parts.some(
    (part) =>
      part.kind === 'run' &&
      wanted.every((option) => part.args.some(({ text }) => text === option)) &&
      isDenied(start, { ...request, command: part.typed }, [part]),
  )
}

/** The `command` checks that these calls break. Each is read as the deny entry `Bash(pattern)` would be. */
export function forbiddenCommands(checks: RuleCheck[], calls: ToolCall[]): RuleCheck[] {
  if (checks.length === 0) return []
  const requests = calls.map((call) => readRequest(call, nowhere)).filter(({ command }) => command)
  return checks.filter(({ check: { pattern } }) =>
    requests.some(
      (request) => isDenied(pattern, request, request.parts) || hasOptionsLater(pattern, request),
    ),
  )
}
