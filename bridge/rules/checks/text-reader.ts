import { hash } from 'node:crypto'
import { codeIn, languageOf } from '#core/map/topology/code-file'
import { limits, refuseOver } from '#core/protocol/limits'
import { keyOf, type RuleCheck } from '#core/rules/checks'
import { importHits, textHits, type Findings, type Hit } from '#core/rules/violations'
import { messageOf } from '#core/text/message-of'
import { keepLatest } from '../../base/keep-latest'
import { codeSearch } from './code-words'
import type { FileText } from './file-text'
import type { ProjectImports } from './project-imports'
import { TooSlow, withinTimeLimit } from './time-limit'

/** A pattern is given up after this many timeouts. One alone may be the fault of a minified file. */
const mostTimeouts = 3

type Outcome = Hit[] | Error

/** Recent parse results. The same text is checked before it is written, again for drift, and at the turn's end. */
const parsedLately = new Map<string, Map<string, Outcome>>()
const mostRemembered = 200

const outcomeOf = (error: unknown) => (error instanceof Error ? error : new Error(messageOf(error)))

/** Runs the checks that read text on one file after another, and keeps what they find. */
export class TextReader implements Findings {
  readonly violations: Findings['violations'] = []
  readonly failures: Findings['failures'] = []
  readonly #timeouts = new Map<string, number>()

  constructor(private readonly imports: ProjectImports) {}

  /** The text is as `plainText` gives it. */
  async read(checks: RuleCheck[], path: string, text: FileText, reportedAs = path): Promise<void> {
    const ofKind = (kind: string) => checks.filter(({ check }) => check.kind === kind)
    const [code, imports] = languageOf(path) ? [ofKind('code'), ofKind('import')] : [[], []]
    const [texts, regexes] = [ofKind('text'), ofKind('regex')]
    const note = (each: RuleCheck, outcome: Outcome = []) => {
      if (outcome instanceof Error) this.failures.push({ ...each, path: reportedAs, reason: outcome.message })
      else for (const hit of outcome) this.violations.push({ ...each, ...hit, path: reportedAs })
    }
    if (typeof text !== 'string') {
      for (const each of text.problem ? [...texts, ...regexes, ...code, ...imports] : [])
        note(each, new Error(text.problem))
      return
    }
    for (const each of texts) note(each, textHits(each, text))
    for (const [each, outcome] of this.#regexHits(regexes, text)) note(each, outcome)
    for (const each of text.includes('\uFFFD') ? [...texts, ...regexes] : []) {
      if (/[^\0-\x7f\uFFFD]/.test(each.check.pattern))
        note(
          each,
          new Error('It is not UTF-8, so its letters beyond ASCII cannot be read. Save it as UTF-8.'),
        )
    }
    if (code.length > 0)
      for (const [each, outcome] of await codeOutcomes(code, path, codeIn(path, text))) note(each, outcome)
    if (imports.length > 0)
      for (const [each, outcome] of await this.#importHits(imports, path, text)) note(each, outcome)
  }

  #regexHits(checks: RuleCheck[], text: string): Map<RuleCheck, Outcome> {
    const outcomes = new Map<RuleCheck, Outcome>()
    const timeoutsOf = (each: RuleCheck) => this.#timeouts.get(keyOf(each)) ?? 0
    let left = this.#timeouts.size > 0 ? checks.filter((each) => timeoutsOf(each) < mostTimeouts) : checks
    // Starting a time limit costs more than most patterns do, so they all run under one. A timeout counts only against
    // the pattern that ran first and so had the whole time. The unfinished others are tried again.
    while (left[0]) {
      try {
        withinTimeLimit(() => left.forEach((each) => outcomes.set(each, textHits(each, text))))
      } catch (error) {
        if (!outcomes.has(left[0])) {
          if (error instanceof TooSlow) this.#timeouts.set(keyOf(left[0]), timeoutsOf(left[0]) + 1)
          const gaveUp = timeoutsOf(left[0]) === mostTimeouts ? ' It was tried on no more files.' : ''
          outcomes.set(left[0], new Error(messageOf(error) + gaveUp))
        }
      }
      left = left.filter((each) => !outcomes.has(each))
    }
    return outcomes
  }

  async #importHits(checks: RuleCheck[], path: string, text: string): Promise<[RuleCheck, Outcome][]> {
    const likely: RuleCheck[] = []
    for (const each of checks)
      if (await this.imports.mayImport(each.check.pattern, path, text)) likely.push(each)
    if (likely.length === 0) return []
    try {
      refuseOver(limits.codeFileBytes, text.length, 'For reading its imports, the file')
      const all = await this.imports.of(path, text, (some) =>
        likely.some((each) => importHits(each, path, text, some).length > 0),
      )
      return likely.map((each) => [each, importHits(each, path, text, all)])
    } catch (error) {
      return likely.map((each) => [each, outcomeOf(error)])
    }
  }
}

async function codeOutcomes(checks: RuleCheck[], path: string, text: string) {
  const searches = checks.flatMap((each) => {
    const search = codeSearch(each.check.pattern, text)
    return search ? { ...search, each } : []
  })
  if (searches.length === 0) return []
  const language = languageOf(path)!
  const key = hash('sha1', [language, ...searches.map(({ pattern }) => pattern).sort(), text].join('\0'))
  const { codeHits } = await import('./code-patterns')
  const found = parsedLately.get(key) ?? (await codeHits(language, text, searches).catch(outcomeOf))
  if (found instanceof Error) return searches.map(({ each }) => [each, found] as const)
  keepLatest(parsedLately, key, found, mostRemembered)
  return searches.map(({ each, pattern }) => [each, found.get(pattern)] as const)
}
