import { readFile } from 'node:fs/promises'
import type * as AstGrep from '@ast-grep/wasm'
import type { Node, Parser, Tree } from 'web-tree-sitter'
import type { Language } from '#core/map/topology/code-file'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { parserOf } from '../../map/topology/parse/parse-code'

/** ast-grep's way to say that a pattern is the first node of one kind in some larger code. */
export interface PatternInContext {
  context: string
  selector: string
}

type Bindings = typeof AstGrep & Record<string, (...args: unknown[]) => unknown>

// Node's types leave it out.
declare const WebAssembly: {
  instantiate(bytes: Buffer, imports: object): Promise<{ instance: { exports: Record<string, unknown> } }>
}

// Written out, so that the build finds the file and ships it.
const wasmFile = new URL('../../../node_modules/@ast-grep/wasm/wasm_bg.wasm', import.meta.url)
/** Stands for `$` where no name may hold one. These are the signs that the ast-grep command line uses. */
export const dollarIn = (language: Language) => (['python', 'go', 'rust'].includes(language) ? 'µ' : '$')

let parseForAstGrep: (text: string) => Pick<Tree, 'rootNode'> | null
let grammarForAstGrep: Parser['language']
const inOrder = oneAtATime()
let started: Promise<Bindings> | undefined

/**
 * The package expects a bundler to link its wasm, so we do that here, and answer its one request to parse ourselves.
 * Left alone it would parse with no time limit, leave its trees to the garbage collector, which does not see their
 * size, and walk the whole file again for each pattern.
 */
async function start(): Promise<Bindings> {
  // @ts-expect-error The package has types only for the entry that needs a bundler.
  const bindings = (await import('@ast-grep/wasm/wasm_bg.js')) as Bindings
  const named = (call: string) => Object.keys(bindings).find((name) => name.startsWith(`__wbg_${call}_`))!
  const parse = named('parse')
  const imports = {
    ...bindings,
    // Tree-sitter is running by now, and has the grammar.
    [named('init')]: async () => {},
    [named('load')]: async () => grammarForAstGrep,
    [parse]: (_parser: unknown, text: unknown) => bindings[parse]!({ parse: parseForAstGrep }, text),
  }
  const { instance } = await WebAssembly.instantiate(await readFile(wasmFile), { './wasm_bg.js': imports })
  bindings.__wbg_set_wasm!(instance.exports)
  ;(instance.exports.__wbindgen_start as () => void)()
  await bindings.initializeTreeSitter()
  return bindings
}

/** Asks ast-grep whether one node of a tree that we parsed matches a pattern. */
export class NodeMatcher {
  private constructor(
    private readonly astGrep: Bindings,
    private readonly language: Language,
    readonly parser: Parser,
  ) {}

  static async for(language: Language): Promise<NodeMatcher> {
    const [parser, astGrep] = await Promise.all([parserOf(language), (started ??= start())])
    await inOrder(() => {
      grammarForAstGrep = parser.language
      return astGrep.registerDynamicLanguage({
        [language]: { libraryPath: language, expandoChar: dollarIn(language) },
      })
    })
    return new NodeMatcher(astGrep, language, parser)
  }

  /** Those of the nodes that match. */
  matching(nodes: Node[], pattern: PatternInContext): Node[] {
    let patternTree: Tree | null | undefined
    try {
      return nodes.filter((rootNode) => {
        parseForAstGrep = (text) => (text === '' ? { rootNode } : (patternTree ??= this.parser.parse(text)))
        const root = this.astGrep.parse(this.language, '')
        const node = root.root()
        try {
          return node.matches({ rule: { pattern } })
        } finally {
          node.free()
          root.free()
        }
      })
    } finally {
      patternTree?.delete()
    }
  }
}
