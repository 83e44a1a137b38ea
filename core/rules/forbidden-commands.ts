import { parseEntry } from '../permissions/entries'
import { readRequest } from '../permissions/request'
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
  readable: [],
  scratch: [],
  realPath: (path) => path,
}

/** The `command` checks that these calls break. Each is read as the deny entry `Bash(pattern)` would be. */
export function forbiddenCommands(checks: RuleCheck[], calls: ToolCall[]): RuleCheck[] {
  if (checks.length === 0) return []
  const requests = calls.map((call) => readRequest(call, nowhere)).filter(({ command }) => command)
  return checks.filter(({ check }) => {
    const entry = parseEntry(`Bash(${check.pattern})`)
    return requests.some((request) => restrictionOn([entry], request, request.parts, nowhere)?.certain)
  })
}
