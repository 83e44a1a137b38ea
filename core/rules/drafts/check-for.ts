import type { Check } from '../../map/records'
import type { Act } from './prohibitions'
import type { Stack } from './stacks'

export interface LikelyCheck {
  check: Check
  /** The language that it is an idiom of, if that can be told. */
  stack?: Stack
}

const programs =
  /^(git|gh|npm|npx|pnpm|yarn|bun|bunx|deno|node|pip3?|uv|poetry|python3?|pytest|cargo|go|make|just|mise|docker|docker-compose|kubectl|terraform|helm|rm|sudo|tsc|jest|vitest|eslint|prettier|mvn|gradle|prisma|bundle|rails)( |$)/

/** Scoped names, and the packages that projects most often do without. Any other name may be a variable. */
const packages =
  /^(@[\w-]+\/[\w.-]+|lodash(-es)?|underscore|moment|axios|node-fetch|jquery|styled-components|requests)$/

const code = (pattern: string, stack?: Stack): LikelyCheck => ({ check: { kind: 'code', pattern }, stack })

/** Words that are code by themselves. Any other single word may as well be prose. */
const idioms = new Map<string, LikelyCheck>([
  ['any', code('any', 'javascript')],
  ['as any', code('$A as any', 'javascript')],
  ['debugger', code('debugger', 'javascript')],
  ['var', code('var $$$', 'javascript')],
  ['export default', code('export default $A', 'javascript')],
  ['eval', code('eval($$$)')],
  ['print', code('print($$$)', 'python')],
  ['panic', code('panic($$$)', 'go')],
  ['unsafe', code('unsafe { $$$ }', 'rust')],
  ['unwrap', code('$A.unwrap()', 'rust')],
  ['expect', code('$A.expect($B)', 'rust')],
])

const stackSigns: [RegExp, Stack][] = [
  [/^(console|process|window|document|JSON|Math|Date|it|test|describe)\.|@ts-|eslint-|biome-/, 'javascript'],
  [/^(fmt|log|os|time|ioutil|errors|context)\.[A-Z]|nolint/, 'go'],
  [/^System\./, 'java'],
  [/^#\[|::|!/, 'rust'],
  [/^#/, 'python'],
]

/** The checks that find what a code span names. None if it is unclear what that is. */
export function checksFor(thing: string, act: Act): LikelyCheck[] {
  if (act === 'import' || (act === 'use' && packages.test(thing)))
    return /^[\w@][\w@/.:-]*$/.test(thing) ? [{ check: { kind: 'import', pattern: thing } }] : []
  const commands =
    thing === '--no-verify' ? [`git commit ${thing}`, `git push ${thing}`] : commandIn(thing, act)
  if (commands.length > 0) return commands.map((pattern) => ({ check: { kind: 'command', pattern } }))
  const found = act === 'use' && codeIn(thing)
  return found ? [{ ...found, stack: found.stack ?? stackSigns.find(([sign]) => sign.test(thing))?.[1] }] : []
}

function commandIn(thing: string, act: Act): string[] {
  const command = thing.replace(/( (<[^>]*>|\.\.\.|…))+$/, '')
  const isCommand = programs.test(command) || (act === 'run' && /^\.\/|^[\w./]+[\w-]* /.test(command))
  // "Never use `git`" or "`python`" is about one use of it, which the words around it name.
  const isTooWide = /^(git|gh|go|cargo|node|make|python3?|rm)$/.test(command)
  return isCommand && !isTooWide && /^[\w .:=/@-]+$/.test(command) ? [command] : []
}

function codeIn(thing: string): LikelyCheck | undefined {
  if (/^(# |\/\/|@ts-|eslint-disable|biome-ignore)/.test(thing))
    return { check: { kind: 'text', pattern: thing.replace(/^\/\/ ?(?=@ts-|eslint|biome)/, '') } }
  const [, dot, name, bang, brackets] =
    /^(\.?)([A-Za-z_]\w*(?:(?:\.|::)\w+)*)(!?)(\((?:\.\.\.|…)?\))?$/.exec(thing) ?? []
  if (!name) return idioms.get(thing)
  if (bang) return code(`${name}!($$$)`)
  if (idioms.has(name) && (!dot || /^(unwrap|expect)$/.test(name))) return idioms.get(name)
  if (dot) return brackets ? code(`$A.${name}($$$)`) : undefined
  if (brackets || /^(console|fmt|System)\./.test(name)) return code(`${name}($$$)`)
  const isFileName = /\.(md|jsonc?|ya?ml|toml|lock|txt|[cm]?[jt]sx?|py|go|rs|sh|css|html|mod|sum)$/.test(name)
  return /\.|::/.test(name) && !isFileName ? code(name) : undefined
}
