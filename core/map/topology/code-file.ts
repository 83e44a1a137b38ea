import { counted } from '../../text/numbers'

export type Language = 'typescript' | 'tsx' | 'python' | 'go' | 'rust' | 'java'

// The TSX grammar also reads JavaScript, with or without JSX and most of Flow's types.
const languages = new Map<string, Language>([
  ...['ts', 'mts', 'cts', 'vue', 'svelte', 'astro'].map((extension) => [extension, 'typescript'] as const),
  ...['tsx', 'js', 'jsx', 'mjs', 'cjs'].map((extension) => [extension, 'tsx'] as const),
  ['py', 'python'],
  ['pyi', 'python'],
  ['go', 'go'],
  ['rs', 'rust'],
  ['java', 'java'],
])

export function languageOf(path: string): Language | undefined {
  const dot = path.lastIndexOf('.')
  return dot < 0 ? undefined : languages.get(path.slice(dot + 1).toLowerCase())
}

const scriptOrComment =
  /<!--[^]*?(?:-->|$)|(<script(?=[\s>])(?:"[^"]*"|'[^']*'|[^<>"'])*(?<!\/)>)([^]*?)(?:<\/script|$)/g

/** The part of a file that is in its language: of a component, the scripts. The rest is blank, so places stay true. */
export function codeIn(path: string, text: string): string {
  if (!/\.(vue|svelte|astro)$/i.test(path)) return text
  const frontmatter = /\.astro$/i.test(path) ? /^(\s*---)([^]*?\n)---/.exec(text) : null
  let code = ''
  const blankUpTo = (end: number) => text.slice(code.length, end).replace(/[^\n]/g, ' ')
  for (const { 1: opening, 2: script, index } of [
    ...(frontmatter ? [frontmatter] : []),
    ...tagsAfter(frontmatter?.[0].length ?? 0, text),
  ])
    if (opening && !/\stype=["']?([\w/+]*json|importmap)/.test(opening))
      code += blankUpTo(index + opening.length) + script
  return code + blankUpTo(text.length)
}

function tagsAfter(start: number, text: string) {
  scriptOrComment.lastIndex = start
  return text.matchAll(scriptOrComment)
}

const otherSource =
  /\.(c|cc|cpp|cxx|h|hpp|cs|fs|m|mm|swift|kts?|scala|groovy|clj|rb|php|pl|lua|dart|exs?|erl|hs|ml|zig|nim|r|jl|sh|ps1|sol)$/i

/** One sentence on those of these files that are source code in a language for which there is no parser. */
export function unreadLanguagesIn(paths: readonly string[]): string | undefined {
  const endings = paths.flatMap((path) => otherSource.exec(path)?.[0].toLowerCase() ?? [])
  if (endings.length === 0) return undefined
  return `Code and import checks pass over ${counted(endings.length, 'file')} in other languages (${[...new Set(endings)].sort().join(', ')}). A text or pattern check reads any language.`
}

export interface CodeSymbol {
  /** A member is named with its owner: `Session.close`. */
  name: string
  kind: 'function' | 'method' | 'class' | 'type' | 'value' | 'module'
  line: number
}

/** An import as the file spells it. */
export interface WrittenImport {
  specifier: string
  line: number
  /** The names taken from it, in the languages where they decide which files are meant. */
  names?: string[]
  /** A mere reference, such as Rust's `db::open()`. It counts only if it leads to one of the project's files. */
  implicit?: true
}

export interface ParsedCode {
  symbols: CodeSymbol[]
  imports: WrittenImport[]
  /** Why the file was not parsed. */
  problem?: string
}

export interface ResolvedImport {
  specifier: string
  line: number
  /** The project's files that it leads to: none for an installed package or a missing file. */
  files: string[]
}

export interface CodeFile {
  symbols: CodeSymbol[]
  imports: ResolvedImport[]
  problem?: string
}

/** The code graph without its symbols: small enough to send whole, and to keep for offline. */
export interface Outline {
  digest: string
  /** Every file of the project, code or not, sorted. */
  files: readonly string[]
  /** For each file, the positions of the files that it imports. */
  imports: number[][]
  unparsed: [path: string, problem: string][]
}
