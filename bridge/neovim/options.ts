import { doubtAbout } from '#core/permissions/patterns'
import { ruleProblem } from '#core/permissions/rule-fields'
import type { PermissionRule } from '#core/permissions/types'
import { settingDefinitions, settingProblem, type SettingKey } from '#core/protocol/settings'
import { backendNamed, backends, settingKeys } from '../agents/backends'

/** Options of vibing.nvim that have no effect here, and why. */
const meaningless: Record<string, string> = {
  grok: 'there is no Grok backend',
  node: 'the bridge runs on the node in PATH',
  'mcp.rpc_port': 'Neovim is reached through a private socket',
  'diff.tool': 'diffs always come from git',
  'diff.mote': 'diffs always come from git',
  'agent.chat_notifications.max_hops': 'use max_round_trips and max_wakes',
  'agent.codex_provider_notice': 'titles and summaries use your own Codex provider',
  'daily_summary.file_finder_strategy': 'the bridge finds the files itself',
}

const restrictions = new Set(['permissions.deny', 'permissions.ask', 'permissions.rules'])
const toolLists = new Set(['permissions.allow', 'permissions.ask', 'permissions.deny'])
const keys = settingKeys()
const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
/** Lua has one empty table for lists and maps. */
const isEmptyTable = (value: unknown) =>
  typeof value === 'object' && value !== null && Object.keys(value).length === 0

/** The table given to `setup()`, as settings by dotted key. What cannot be used is left out, and named. */
export function readOptions(given: unknown): { options: Record<string, unknown>; problems: string[] } {
  const options: Record<string, unknown> = {}
  const problems: string[] = []

  function take(key: SettingKey, value: unknown): void {
    const readings = isEmptyTable(value)
      ? [[], {}]
      : [key === 'ui.tool_markers' ? plainMarkers(value) : value]
    const fitting = readings.find((reading) => !settingProblem(key, reading))
    if (fitting === undefined) {
      // Falling back to the default would drop every restriction for the sake of one.
      const usable = restrictions.has(key)
        ? [value].flat().filter((entry) => !settingProblem(key, [entry]))
        : []
      if (usable.length > 0) options[key] = usable
      problems.push(
        `${settingProblem(key, value)} ${usable.length > 0 ? 'What can be read of it' : 'The default'} applies.`,
      )
    } else if (key === 'adapter' && typeof value === 'string' && !backendNamed(value))
      problems.push(
        `adapter: there is no "${value}". Choose from: ${backends.map(({ id }) => id).join(', ')}.`,
      )
    else options[key] = fitting
    for (const entry of toolLists.has(key) ? [options[key] ?? []].flat().map(String) : []) {
      const doubt = doubtAbout(entry)
      if (doubt) problems.push(`${key}: ${doubt}`)
    }
    // A faulty rule is reported but kept: dropping a deny rule would lose the part of it that works.
    for (const rule of key === 'permissions.rules' ? ((options[key] ?? []) as PermissionRule[]) : []) {
      const problem = ruleProblem(rule)
      if (problem) problems.push(`${key}: ${problem}`)
    }
  }

  function visit(path: string, value: unknown): void {
    const prefix = path && `${path}.`
    const known = keys.find((key) => key === path)
    if (known) take(known, value)
    else if (Object.hasOwn(meaningless, path))
      problems.push(`${path} has no meaning here: ${meaningless[path]}.`)
    else if (!keys.some((key) => key.startsWith(prefix)))
      problems.push(`There is no option ${path}.${guess(path)}`)
    else if (isTable(value)) for (const [name, inner] of Object.entries(value)) visit(prefix + name, inner)
    else if (!isEmptyTable(value))
      problems.push(`${path || 'The argument of setup()'} must be a table of options.`)
  }

  visit('', given ?? {})
  return { options, problems: problems.sort() }
}

/** vibing.nvim once took `{ default = "x" }` for a marker. */
function plainMarkers(markers: unknown): unknown {
  if (!isTable(markers)) return markers
  const plain = Object.entries(markers).map(([tool, sign]) => [tool, isTable(sign) ? sign.default : sign])
  return { ...settingDefinitions['ui.tool_markers'].initial, ...Object.fromEntries(plain) }
}

/** The option or group at the same depth that shares most letter pairs with it. */
function guess(path: string): string {
  const start = path.lastIndexOf('.') + 1
  const pairsOf = (name: string) => {
    const padded = ` ${name.slice(start).toLowerCase()} `
    return new Set(Array.from(padded.slice(1), (_, at) => padded.slice(at, at + 2)))
  }
  const typed = pairsOf(path)
  const [best] = keys
    .filter((key) => key.startsWith(path.slice(0, start)))
    .map((key) => key.slice(0, `${key}.`.indexOf('.', start)))
    .map((name) => {
      const pairs = [...pairsOf(name)]
      return {
        name,
        score: (2 * pairs.filter((pair) => typed.has(pair)).length) / (pairs.length + typed.size),
      }
    })
    .sort((a, b) => b.score - a.score)
  return best && best.score >= 0.45 ? ` Did you mean ${best.name}?` : ''
}

/** Every setting, nested as `setup()` takes them. */
export function nestedOptions(valueOf: (key: SettingKey) => unknown): object {
  const root: Record<string, unknown> = {}
  for (const key of keys) {
    const names = key.split('.')
    const last = names.pop() ?? key
    let table = root
    for (const name of names) table = (table[name] ??= {}) as Record<string, unknown>
    table[last] = valueOf(key)
  }
  return root
}
