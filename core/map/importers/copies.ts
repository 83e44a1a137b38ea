import { groupBy } from '../group-by'
import { idFrom } from '../new-records'
import { scopeOf } from './globs'
import type { OfferedNode } from './offer'

/** Teams keep one rule in several tools' formats. The first file stands for all that say the same. */
export function groupCopies(nodes: OfferedNode[]): OfferedNode[][] {
  // Most texts differ in their first words, and are never compared whole.
  const alike = groupBy(nodes, ({ content }) => [content.split(/\s+/, 12).join(' ')])
  // By digest, because V8 hashes long strings by their length alone, which would make this quadratic.
  const equal = (some: OfferedNode[]) => [...groupBy(some, (node) => [idFrom(comparable(node))]).values()]
  return [...alike.values()].flatMap((some) => (some.length > 1 ? equal(some) : [some]))
}

/** Texts that differ only in how their lines wrap are copies. Documents of two different features never are. */
function comparable({ content, active, selected, scope, scopeName, field }: OfferedNode): string {
  return [
    active,
    selected,
    field,
    scope === 'feature' && scopeName,
    content.replace(/\s{2,}|[\t\n]/g, ' '),
  ].join()
}

/** The result applies wherever any of the copies did. */
export function mergeCopies([first, ...others]: OfferedNode[]): OfferedNode {
  if (others.length === 0) return first!
  const all = [first!, ...others]
  const rules = all.filter(({ kind }) => kind === 'rule')
  return {
    ...(rules.length > 0 ? widest(rules) : first!),
    summary: all.find((node) => node.summary)?.summary,
    copies: all
      .flatMap((node) => [node.source, ...node.copies])
      .filter((path) => path !== (rules[0] ?? first!).source),
  }
}

/** Joins the two items that one file gives when an agent file also includes it with `@path`. */
export function mergeReadings(a: OfferedNode, b: OfferedNode): OfferedNode {
  const [own, included] = a.includedBy && !b.includedBy ? [b, a] : [a, b]
  if (own.kind !== 'rule' || !own.selected || !own.active) return included
  return { ...widest([own, included]), includedBy: included.includedBy }
}

function widest(rules: OfferedNode[]): OfferedNode {
  const declared = rules.filter((rule) => rule.globs.length > 0 || rule.scope === 'project')
  if (declared.length === 0) return rules[0]!
  const everywhere = declared.some((rule) => rule.globs.length === 0)
  const holds = (glob: string) => !glob.startsWith('!') || declared.every((rule) => rule.globs.includes(glob))
  const globs = everywhere ? [] : [...new Set(declared.flatMap((rule) => rule.globs))].filter(holds)
  return { ...rules[0]!, globs, ...scopeOf(globs), note: declared[0]!.note }
}
