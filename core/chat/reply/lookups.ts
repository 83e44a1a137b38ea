import type { ToolPart } from './reply-parts'

type Lookup = 'read' | 'search'

const byTool: Record<string, Lookup> = { Read: 'read', Grep: 'search', Glob: 'search', LS: 'search' }
const reader = /^(cat|head|tail|nl|wc|sed -n ['"]?[\d,$]+p['"]?)( |$)/
const searcher = /^(grep|rg|git grep|find|ls)( |$)/
/** With any of these, a command may do more than look. */
const doesMore =
  /[>`\n]|[$<]\(|(^| )(-exec|-ok|-delete|-fprint|-fls|--pre|-O|--open-files|--in-place)|sed .* -[ie]/

/**
 * Whether a call only looks at files, so that a view may fold it away. Agents mostly do that through the shell.
 * It decides nothing about permissions.
 */
export function lookupOf({ name, argument }: Pick<ToolPart, 'name' | 'argument'>): Lookup | undefined {
  if (name !== 'Bash') return Object.hasOwn(byTool, name) ? byTool[name] : undefined
  const command = argument.replaceAll(' 2>/dev/null', '')
  if (command.length > 1000 || doesMore.test(command)) return undefined
  const parts = command.replace(/'[^']*'|"[^"]*"/g, (quoted) => quoted.replace(/[|&;]/g, '')).split(/[|&;]+/)
  const programs = parts.map((part) => part.trim())
  if (!programs.every((part) => reader.test(part) || searcher.test(part))) return undefined
  return programs.some((part) => searcher.test(part)) ? 'search' : 'read'
}
