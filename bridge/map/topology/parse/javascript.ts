import type { Node } from 'web-tree-sitter'
import type { CodeSymbol, WrittenImport } from '#core/map/topology/code-file'
import { field, lineOf, nodesAt, symbolNamed, type Extract } from './syntax'

const kinds: Record<string, CodeSymbol['kind']> = {
  function_declaration: 'function',
  generator_function_declaration: 'function',
  function_signature: 'function',
  function_expression: 'function',
  generator_function: 'function',
  arrow_function: 'function',
  class_declaration: 'class',
  abstract_class_declaration: 'class',
  class: 'class',
  interface_declaration: 'type',
  type_alias_declaration: 'type',
  enum_declaration: 'type',
  internal_module: 'module',
  module: 'module',
}
const methods = new Set(['method_definition', 'method_signature', 'abstract_method_signature'])

export const extractJavascript: Extract = (root, text) => ({
  symbols: root.namedChildren.flatMap(symbolsOf),
  imports: [...nodesAt(root, text, /\b(?:import|require)(?=\s*[('"/])|\bfrom(?=\s*['"/])/g)].flatMap(
    importAt,
  ),
})

/** Looks ahead only, so that a stray quote in a comment cannot swallow the import after it. */
const keywordAndString = /\b(?:import|require|from)(?=[\s(]*(?=['"`/])(?:(['"`])([^'"`\\\n]*)\1)?)/g

/**
 * Every import that parsing would find, and look-alikes in comments and strings, at a hundredth of the cost. Undefined
 * where only parsing can tell.
 */
export function possibleImports(text: string): WrittenImport[] | undefined {
  const imports: WrittenImport[] = []
  for (const [, , specifier] of text.matchAll(keywordAndString)) {
    if (specifier === undefined) return undefined
    if (specifier) imports.push({ specifier, line: 1 })
  }
  return imports
}

function importAt(keyword: Node): WrittenImport[] {
  const isImport = keyword.type === 'import'
  if (!isImport && keyword.type !== 'from' && keyword.text !== 'require') return []
  const owner = keyword.parent
  const isCall = owner?.type === 'call_expression'
  // The keyword `import` is a token within a node of the same name when it is called.
  const call = isCall ? owner : isImport && owner?.type === 'import' ? owner.parent : undefined
  const source = call
    ? field(call, 'arguments')?.namedChildren.find(({ type }) => type !== 'comment')
    : (field(owner, 'source') ?? (keyword.type === 'from' ? keyword.nextSibling : undefined))
  const isPlain =
    source?.type === 'string' || (source?.type === 'template_string' && !source.text.includes('${'))
  return isPlain && source.text.length > 2
    ? [{ specifier: source.text.slice(1, -1), line: lineOf(source) }]
    : []
}

function symbolsOf(node: Node): CodeSymbol[] {
  switch (node.type) {
    case 'export_statement':
    case 'ambient_declaration':
    case 'expression_statement':
    case 'lexical_declaration':
    case 'variable_declaration':
    case 'ERROR':
      return node.namedChildren.flatMap(symbolsOf)
    case 'variable_declarator': {
      const [name, value] = [field(node, 'name'), field(node, 'value')]
      if (name?.type !== 'identifier' || value?.text.startsWith('require(')) return []
      return symbolNamed(name, kinds[value?.type ?? ''] ?? 'value')
    }
    case 'assignment_expression': {
      const [left, right] = [field(node, 'left'), field(node, 'right')]
      if (!right || !/^(module\.)?exports(\.\w+)?$/.test(left?.text ?? '')) return []
      if (left?.text === 'module.exports') return symbolsOf(right)
      return symbolNamed(field(left, 'property'), kinds[right.type] ?? 'value')
    }
  }
  const kind = kinds[node.type]
  if (!kind) return []
  const name = field(node, 'name')
  const members = kind === 'class' ? (field(node, 'body')?.namedChildren ?? []) : []
  return [
    ...symbolNamed(name, kind),
    ...members.flatMap((member) =>
      methods.has(member.type) ? symbolNamed(field(member, 'name'), 'method', name?.text) : [],
    ),
  ]
}
