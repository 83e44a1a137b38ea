import type { OfferedItem } from '../../map/importers/offer'
import type { SourceTree } from '../../map/importers/source-tree'
import type { MapHeads } from '../../map/map-heads'
import type { Check } from '../../map/records'
import { checkProblem } from '../checks'
import { commandDrafts } from './commands'
import { idOfDraft, type CountedDraft, type Draft } from './draft'
import { draftsFromRuleFile } from './from-rules'
import { frozenDrafts, type ReadHead } from './generated'

const mostDrafts = 10

/** A rule that only says "avoid", and that the code often breaks, is advice and gets no check. */
const isOnlyAdvice = ({ content, violations }: CountedDraft) =>
  violations > 200 && /\bavoid\b(?! (adding|new))/i.test(content)

/** Everything that could be drafted, what people wrote before what was inferred. Each check is in one draft only. */
export function allDrafts(tree: SourceTree, offered: OfferedItem[], readHead: ReadHead): Draft[] {
  const files = offered
    .filter((item) => item.kind === 'rule' && item.selected && item.active)
    .sort((a, b) => Math.sign(a.globs.length) - Math.sign(b.globs.length))
  const written = files.flatMap(
    (file) => tree.attempt(file.source, () => draftsFromRuleFile(file, tree)) ?? [],
  )
  const everywhere = files.filter(({ globs }) => globs.length === 0).map(({ source }) => source)
  const forbidden = written.flatMap(({ checks }) => checks.filter(({ kind }) => kind === 'command'))
  const isForbidden = ({ kind, pattern }: Check) =>
    kind === 'passes' && forbidden.some((each) => `${pattern} `.startsWith(`${each.pattern} `))

  const seen = new Set<string>()
  const isNew = ({ kind, pattern }: Check, globs: string[]) => {
    const key = `${kind} ${pattern} ${kind === 'frozen' ? '' : globs.join()}`
    return !seen.has(key) && seen.add(key)
  }
  return [...written, ...commandDrafts(tree, everywhere), ...frozenDrafts(tree, readHead)]
    .map((draft) => ({
      ...draft,
      checks: draft.checks.filter(
        (check) => !checkProblem(check) && !isForbidden(check) && isNew(check, draft.globs),
      ),
    }))
    .filter(({ checks }) => checks.length > 0)
}

/** It was added before, whatever became of it since, or a person wrote the same checks. */
export function isInMap(draft: Draft, heads: MapHeads): boolean {
  const written = heads.list('node').flatMap(({ checks = [] }) => checks)
  const isWritten = (check: Check) =>
    written.some(({ kind, pattern }) => kind === check.kind && pattern === check.pattern)
  return heads.get('node', idOfDraft(draft)) !== undefined || draft.checks.every(isWritten)
}

/** Each kind has its best one near the top, so that ten forbidden commands do not crowd out the linter. */
export function bestDrafts(drafts: CountedDraft[]): CountedDraft[] {
  const earlier = new Map<string, number>()
  return drafts
    .filter((draft) => !isOnlyAdvice(draft))
    .map((draft) => {
      const { kind, when } = draft.checks[0]!
      earlier.set(kind, (earlier.get(kind) ?? 0) + 1)
      return { draft, rank: earlier.get(kind)! + (when ? 1 : 0) + draft.violations / 50 }
    })
    .sort((a, b) => a.rank - b.rank)
    .slice(0, mostDrafts)
    .map(({ draft }) => draft)
}
