import { fileURLToPath } from 'node:url'
import { Language as Grammar, Parser } from 'web-tree-sitter'
import { languageOf, type Language, type ParsedCode } from '#core/map/topology/code-file'
import { limits, refuseOver } from '#core/protocol/limits'
import { messageOf } from '#core/text/message-of'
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

export const unparsed = (error: unknown): ParsedCode => ({
  symbols: [],
  imports: [],
  problem: messageOf(error),
})

/** Code with syntax errors gives what can still be read of it. */
export async function parseCode(path: string, text: string): Promise<ParsedCode> {
  const language = languageOf(path)
  if (!language) return { symbols: [], imports: [] }
  if (!parsers.has(language)) parsers.set(language, loadParser(language))
  const parser = await parsers.get(language)!
  const deadline = performance.now() + longestParseMs
  let tree
  try {
    refuseOver(limits.codeFileBytes, text.length, 'The file')
    tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline })
    if (!tree) throw new Error(`The file takes more than ${longestParseMs / 1000} seconds to parse.`)
    const { symbols, imports } = languages[language][1](tree.rootNode, text)
    // Overloads and conditional definitions repeat a name.
    const names = new Set<string>()
    return { symbols: symbols.filter(({ name }) => !names.has(name) && names.add(name)), imports }
  } catch (error) {
    // Or the next parse would go on with this one.
    parser.reset()
    return unparsed(error)
  } finally {
    tree?.delete()
  }
}
