import { Composer, isScalar, Lexer, Parser, visit, type CST, type SchemaOptions } from 'yaml'

/** The library recurses, and V8 ends the whole process if a pattern has to be compiled with the stack full. */
const deepest = 100

/** The one way to read YAML. Throws, naming the line, on the first mistake; `isPlain` is false if it drew warnings. */
export function yamlValue(text: string, options: SchemaOptions = {}): { value: unknown; isPlain: boolean } {
  function mistake(message: string, at: number): Error {
    const lines = text.slice(0, at).split('\n')
    return new Error(`${message} at line ${lines.length}, column ${lines.at(-1)!.length + 1}`)
  }

  function* tokens(): Generator<CST.Token> {
    const parser = new Parser()
    for (const lexeme of new Lexer().lex(text)) {
      for (const token of parser.next(lexeme)) {
        if (token.type === 'error') throw mistake(token.message, token.offset)
        yield token
      }
      if (parser.stack.length > deepest) throw mistake(`It nests more than ${deepest} deep`, parser.offset)
    }
    yield* parser.end()
  }

  // The library's own check of keys compares each with all before it.
  const composer = new Composer({ ...options, logLevel: 'error', uniqueKeys: false })
  const [document, second] = composer.compose(tokens(), true, text.length)
  const [error] = document!.errors
  if (error) throw mistake(error.message, error.pos[0])
  if (second) throw mistake('A second document begins', second.range[0])
  visit(document!, {
    Map(_, { items }) {
      const seen = new Set<unknown>()
      for (const key of items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(key.value)) throw mistake('Map keys must be unique', key.range?.[0] ?? 0)
        seen.add(key.value)
      }
    },
  })
  return { value: document!.toJS(), isPlain: document!.warnings.length === 0 }
}

/** With every scalar as text. Undefined unless it is sound YAML, as `*.ts`, an alias of nothing, is not. */
export function yamlTexts(text: string): unknown {
  try {
    const { value, isPlain } = yamlValue(text, { schema: 'failsafe' })
    return isPlain ? value : undefined
  } catch {
    return undefined
  }
}
