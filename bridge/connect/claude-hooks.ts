import { shellWord } from '#core/text/shell-word'
import { isSame } from '#core/map/merge'
import { inChatVariable } from '../agents/claude/hook-io'
import type { Change, Setup } from './client'
import { isTable } from './config-format'
import { json } from './json-config'

/** The events that `vibeward hook` answers, with the tools that it cares about. Reads are seen with their batch. */
const events = {
  UserPromptSubmit: undefined,
  PreToolUse: 'Edit|Write|MultiEdit|NotebookEdit|Bash',
  PostToolBatch: undefined,
  InstructionsLoaded: undefined,
  PostCompact: undefined,
  Stop: undefined,
}

const opening = `[ -n "$${inChatVariable}" ] || `

function commandOf({ vibeward: { command, args, env }, project }: Setup): string {
  // A teammate may not have Vibeward at all.
  if (project) return `${opening}! command -v ${command} >/dev/null || ${command} hook`
  const variables = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`)
  return `${opening}${[...variables, ...[command, ...args].map(shellWord)].join(' ')} hook`
}

const isOurs = (hook: unknown) => isTable(hook) && String(hook.command).startsWith(opening)

/** The person's own hooks stay, also those that they added beside ours. */
function withoutOurs(group: unknown): unknown[] {
  if (!isTable(group) || !Array.isArray(group.hooks) || !group.hooks.some(isOurs)) return [group]
  const hooks = group.hooks.filter((hook) => !isOurs(hook))
  return hooks.length > 0 ? [{ ...group, hooks }] : []
}

export function hookChanges(file: string, setup: Setup): Change[] {
  const hooks = [{ type: 'command', command: commandOf(setup) }]
  const changes = Object.entries(events).map(([event, matcher]): Change => ({
    file,
    format: json,
    key: ['hooks', event],
    value(present = []) {
      if (!Array.isArray(present)) throw new Error(`Its hooks.${event} should be a list, and is not.`)
      const ours = { ...(matcher && { matcher }), hooks }
      if (!setup.remove && present.some((group) => isSame(group, ours))) return present as unknown[]
      const groups = [...present.flatMap(withoutOurs), ...(setup.remove ? [] : [ours])]
      return groups.length > 0 ? groups : undefined
    },
  }))
  // Each is put first in its table.
  return setup.remove ? changes : changes.reverse()
}
