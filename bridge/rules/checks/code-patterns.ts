import type { Node } from 'web-tree-sitter'
import type { Language } from '#core/map/topology/code-file'
import { hitsAt, type Hit } from '#core/rules/violations'
import { readTree } from '../../map/topology/parse/parse-code'
import { dollarIn, NodeMatcher, type PatternInContext } from './ast-grep'

const inScripts = ['%', 'let _: %', 'try {} %']

/**
 * Where a pattern may stand, at the `%`. It counts in each place where it parses: `any` is a name and a type, and
 * Go takes `fmt.Println($A)` for a call only inside a function.
 */
const places: Record<Language, string[]> = {
  typescript: inScripts,
  tsx: inScripts,
  python: ['%', 'try: pass\n%'],
  go: ['%\n', 'func _() {\n%\n}', 'var _ %\n'],
  rust: ['%', 'fn _f() { % }', 'let _: %;'],
  java: ['%', '%;', 'try {} %'],
}
const languages = Object.keys(places) as Language[]
const mostRemembered = 2000

const matchers = new Map<Language, Promise<NodeMatcher>>()
const knownReadings = new Map<string, PatternInContext[]>()

function matcherFor(language: Language): Promise<NodeMatcher> {
  if (!matchers.has(language)) matchers.set(language, NodeMatcher.for(language))
  return matchers.get(language)!
}

/** Where both kinds of quotes make the same string, a pattern with one kind finds the other too. */
function spellings(pattern: string, language: Language): string[] {
  const isEither =
    /^(typescript|tsx|python)$/.test(language) && pattern.includes('"') !== pattern.includes("'")
  return isEither ? [pattern.replaceAll('"', "'"), pattern.replaceAll("'", '"')] : [pattern]
}

function readingAt(
  place: string,
  pattern: string,
  language: Language,
  { parser }: NodeMatcher,
): PatternInContext[] {
  const context = place.replace('%', () => pattern)
  const [start, end] = [place.indexOf('%'), place.indexOf('%') + pattern.length]
  const code = context.replace(/\$\$\$|\$+(?=[A-Z_])/g, (signs) => dollarIn(language).repeat(signs.length))
  return readTree(parser, code, ({ rootNode }) => {
    const node = rootNode.namedDescendantForIndex(start, end)
    if (!node?.parent || node.startIndex !== start || node.endIndex !== end || !isSound(rootNode)) return []
    const isFirst = rootNode.descendantsOfType(node.type)[0]?.equals(node)
    return isFirst ? [{ context, selector: node.type }] : []
  })
}

/**
 * Whether a pattern parsed. Errors at wildcards are allowed: the parser reads `$$$` as a name, which is invalid where
 * it stands for statements or members.
 */
function isSound(node: Node): boolean {
  if (node.isMissing) return node.type === ';'
  if (node.isError) return /^[$µ]+[A-Z_\d]*$/.test(node.text)
  return !node.hasError || node.children.every(isSound)
}

/** The ways to parse a pattern in a language. Empty if it is not valid code there. */
async function readingsOf(pattern: string, language: Language): Promise<PatternInContext[]> {
  const key = `${language} ${pattern}`
  if (!knownReadings.has(key)) {
    const matcher = await matcherFor(language)
    const readings = spellings(pattern.trim(), language).flatMap((spelling) => {
      const all = places[language].flatMap((place) => readingAt(place, spelling, language, matcher))
      return all.filter((each, at) => all.findIndex(({ selector }) => selector === each.selector) === at)
    })
    if (knownReadings.size >= mostRemembered) knownReadings.clear()
    knownReadings.set(key, readings)
  }
  return knownReadings.get(key)!
}

/** The languages in which a pattern is valid code. Throws if there is none. */
export async function languagesOfPattern(pattern: string): Promise<Language[]> {
  const readings = await Promise.all(languages.map((language) => readingsOf(pattern, language)))
  if (readings.some((each) => each.length > 0)) return languages.filter((_, at) => readings[at]!.length > 0)
  throw new Error(
    'The pattern is not one whole piece of code in TypeScript, JavaScript, Python, Go, Rust or Java. Close its brackets, with $$$ for whatever is inside, as in console.log($$$)',
  )
}

export interface CodeSearch {
  pattern: string
  /** Every place in the text where the pattern's rarest word stands. Undefined for a pattern without words. */
  anchors?: number[]
}

/** What each pattern finds in one file, which is parsed once. A pattern that is not valid code gets an error. */
export async function codeHits(language: Language, text: string, searches: CodeSearch[]) {
  const results = new Map<string, Hit[] | Error>()
  const runnable: (CodeSearch & { readings: PatternInContext[] })[] = []
  for (const search of searches) {
    const readings = await readingsOf(search.pattern, language)
    if (readings.length > 0) runnable.push({ ...search, readings })
    else await languagesOfPattern(search.pattern).catch((error: Error) => results.set(search.pattern, error))
  }
  if (runnable.length === 0) return results
  const matcher = await matcherFor(language)
  readTree(matcher.parser, text, ({ rootNode }) => {
    for (const { pattern, anchors, readings } of runnable) {
      const kinds = readings.map(({ selector }) => selector)
      const nodes = anchors ? nodesAround(rootNode, anchors, kinds) : rootNode.descendantsOfType(kinds)
      const found = readings.flatMap((reading) =>
        matcher.matching(
          nodes.filter(({ type }) => type === reading.selector),
          reading,
        ),
      )
      const starts = [...new Set(found)].map((node) => offsetToShow(node, anchors)).sort((a, b) => a - b)
      results.set(
        pattern,
        hitsAt(
          text,
          starts.map((index) => ({ 0: pattern, index })),
        ),
      )
    }
  })
  return results
}

/** The nodes of these kinds that hold any of the anchors. */
function nodesAround(root: Node, anchors: number[], kinds: string[]): Node[] {
  const around = new Map<number, Node>()
  for (const anchor of anchors) {
    const leaf = root.descendantForIndex(anchor, anchor + 1)
    if (!leaf) continue
    for (
      let node: Node | null = root;
      node;
      node = node.id === leaf.id ? null : node.childWithDescendant(leaf)
    )
      if (kinds.includes(node.type)) around.set(node.id, node)
  }
  return [...around.values()]
}

/** In a chain of calls over many lines, the line to show is that of `.unwrap()`, and not the chain's first. */
function offsetToShow(node: Node, anchors: number[] = []): number {
  const { startIndex, endIndex } = node
  const isInside = (anchor: number) => anchor >= startIndex && anchor < endIndex
  return anchors.includes(startIndex) ? startIndex : (anchors.findLast(isInside) ?? startIndex)
}
