import { fileURLToPath } from 'node:url'
import { Language as Grammar, Parser, type Tree } from 'web-tree-sitter'
import { codeIn, languageOf, type Language, type ParsedCode } from '#core/map/topology/code-file'
import { limits, refuseOver } from '#core/protocol/limits'
import { messageOf } from '#core/text/message-of'
import { cpuClock } from '../../../base/cpu-clock'
import { extractGo } from './go'
import { extractJava } from './java'
import { extractJavascript } from './javascript'
import { extractPython } from './python'
import { extractRust } from './rust'
import type { Extract } from './syntax'

// Each path is written out, so that the build finds the file and ships it.
const runtime = new URL('../../../../node_modules/web-tree-sitter/web-tree-sitter.wasm', import.meta.url)
const languages: Record<Language, [grammar: URL, Extract]> = {
  typescript: [
    new URL(
      '../../../../node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm',
      import.meta.url,
    ),
    extractJavascript,
  ],
  tsx: [
    new URL('../../../../node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-tsx.wasm', import.meta.url),
    extractJavascript,
  ],
  python: [
    new URL(
      '../../../../node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm',
      import.meta.url,
    ),
    extractPython,
  ],
  go: [
    new URL('../../../../node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm', import.meta.url),
    extractGo,
  ],
  rust: [
    new URL('../../../../node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm', import.meta.url),
    extractRust,
  ],
  java: [
    new URL('../../../../node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-java.wasm', import.meta.url),
    extractJava,
  ],
}

/** Recovering from errors in text that is not really code can take the parser minutes. */
const longestParseMs = 5000

let started: Promise<void> | undefined
const parsers = new Map<Language, Promise<Parser>>()

async function loadParser(language: Language): Promise<Parser> {
  await (started ??= Parser.init({ locateFile: () => fileURLToPath(runtime) }))
  return new Parser().setLanguage(await Grammar.load(fileURLToPath(languages[language][0])))
}

export function parserOf(language: Language): Promise<Parser> {
  if (!parsers.has(language)) parsers.set(language, loadParser(language))
  return parsers.get(language)!
}

/** The tree is freed when `read` returns. */
export function readTree<Result>(parser: Parser, text: string, read: (tree: Tree) => Result): Result {
  refuseOver(limits.codeFileBytes, text.length, 'The file')
  const [deadline, worked] = [performance.now() + longestParseMs, cpuClock()]
  let tree
  try {
    tree = parser.parse(text, null, {
      progressCallback: () => performance.now() > deadline && worked() > longestParseMs,
    })
    if (!tree) throw new Error(`The file takes more than ${longestParseMs / 1000} seconds to parse.`)
    return read(tree)
  } finally {
    // Without a reset, the next parse would go on with one that was given up.
    if (tree) tree.delete()
    else parser.reset()
  }
}

export const unparsed = (error: unknown): ParsedCode => ({
  symbols: [],
  imports: [],
  problem: messageOf(error),
})

/** Code with syntax errors gives what can still be read of it. */
export async function parseCode(path: string, text: string): Promise<ParsedCode> {
  const language = languageOf(path)
  if (!language) return { symbols: [], imports: [] }
  const parser = await parserOf(language)
  try {
    const code = codeIn(path, text)
    const { symbols, imports } = readTree(parser, code, (tree) => languages[language][1](tree.rootNode, code))
    // Overloads and conditional definitions repeat a name.
    const names = new Set<string>()
    return { symbols: symbols.filter(({ name }) => !names.has(name) && names.add(name)), imports }
  } catch (error) {
    return unparsed(error)
  }
}
