import { GlobIndex, globProblem, isExclusion } from '../map/globs'
import type { MapHeads } from '../map/map-heads'
import type { Check } from '../map/records'
import { exportFolder } from '../map/sharing/folder-name'
import { visible } from '../text/visible'
import { quotesFiles } from './passes'

const longestPattern = 1000

/** All that checking needs of a rule, so that it can be done far from the map. */
export interface CheckedRule {
  id: string
  name: string
  checks: Check[]
  /** The files that its checks read. A frozen path is its own glob. */
  globs: string[]
  /** The file that it was imported from, which is likely to quote what it forbids. */
  source?: string
}

export interface RuleCheck {
  ruleId: string
  check: Check
}

export const keyOf = ({ ruleId, check }: RuleCheck) => `${ruleId} ${check.kind} ${check.pattern}`

export function regexOf(pattern: string): RegExp {
  return pattern.startsWith('(?i)') ? new RegExp(pattern.slice(4), 'gim') : new RegExp(pattern, 'gm')
}

/** Whether it looks for something in what a file holds. */
export const readsText = ({ kind }: Check) => ['text', 'regex', 'code', 'import'].includes(kind)
export const needsParser = ({ kind }: Check) => kind === 'code' || kind === 'import'
export const isFrozen = ({ kind }: Check) => kind === 'frozen'
/** Whether one file can break it. The others are about a command, or about a whole change. */
export const isAboutFiles = (check: Check) => readsText(check) || isFrozen(check)

export const globsOfCheck = (rule: CheckedRule, check: Check) =>
  isFrozen(check) ? [check.pattern] : rule.globs

/** The rules that have such checks, with those checks alone. */
export function withChecks(rules: CheckedRule[], wanted: (check: Check) => boolean): CheckedRule[] {
  return rules
    .map((rule) => ({ ...rule, checks: rule.checks.filter(wanted) }))
    .filter(({ checks }) => checks.length > 0)
}

/** Why a check cannot run. It never runs the pattern, and only a parser can tell whether one is code. */
export function checkProblem({ kind, pattern }: Check): string | undefined {
  if (pattern.trim() === '') return 'A check is empty. Fill it in, or remove it.'
  if (pattern.length > longestPattern) return `A check may have ${longestPattern} characters at most.`
  switch (kind) {
    case 'text':
      return undefined
    case 'regex':
      return regexProblem(pattern)
    case 'code':
      return /^\s*\$+[A-Z_\d]*\s*$/.test(pattern)
        ? 'That matches all code. Write what is around it too, as in console.log($$$)'
        : undefined
    case 'command':
      return /^\s*Bash\(|&&|\|\||[;|]\s/.test(pattern)
        ? 'Write the start of one command, as in git push --force'
        : undefined
    case 'passes':
      if (pattern.includes('\n') || visible(pattern) !== pattern)
        return 'Write the command on one line, without hidden characters.'
      return quotesFiles(pattern) ? 'Write {files} outside quotes: each file is quoted for you.' : undefined
    case 'import':
    case 'frozen':
    case 'together':
      return isExclusion(pattern) ? 'Write it without a ! in front.' : globProblem(pattern)
  }
}

function regexProblem(pattern: string): string | undefined {
  try {
    regexOf(pattern)
    return undefined
  } catch (error) {
    return `That is no regular expression: ${String(error).split(': ').at(-1)}.`
  }
}

export function describeCheck({ kind, pattern, when }: Check): string {
  const quoted = `"${pattern}"`
  switch (kind) {
    case 'text':
      return `${quoted} must not appear`
    case 'regex':
      return `nothing may match /${pattern}/`
    case 'code':
      return `no code may match ${quoted}`
    case 'import':
      return `${quoted} must not be imported`
    case 'frozen':
      return `${quoted} must not change`
    case 'command':
      return `${quoted} must not be run`
    case 'together':
      return `${quoted} must change together with the rule's files`
    case 'passes':
      return `${quoted} must pass ${when === 'merge' ? 'before a merge' : "after the rule's files change"}`
  }
}

interface RuleFields {
  id: string
  name: string
  scopeLevel: string
  checks?: Check[]
  source?: { path: string }
}

/** Unless a mapping names its files, a rule in Project scope covers every file, and any other covers none. */
export function checkedRule(
  { id, name, scopeLevel, checks = [], source }: RuleFields,
  mapped: string[],
): CheckedRule {
  const everywhere = scopeLevel === 'project' && mapped.every(isExclusion) ? ['**'] : []
  return { id, name, checks, globs: [...everywhere, ...mapped.toSorted()], source: source?.path }
}

/** A check about a whole change, with those of the changed files that its rule covers. */
export interface DueCheck extends RuleCheck {
  files: string[]
}

interface Indexed {
  nodeId: string
  glob: string
  rule: CheckedRule
  ruleCheck: RuleCheck
}

/** Finds the checks that apply to a path. One that cannot run applies nowhere. */
export class CheckIndex {
  /** They hold whatever their rule is mapped to. */
  readonly commands: RuleCheck[] = []
  readonly #globs: GlobIndex<Indexed>

  constructor(readonly rules: CheckedRule[]) {
    const indexed: Indexed[] = []
    for (const rule of rules) {
      for (const check of rule.checks.filter((each) => !checkProblem(each))) {
        const ruleCheck = { ruleId: rule.id, check }
        const nodeId = `${keyOf(ruleCheck)}\n${check.when}`
        if (check.kind === 'command') this.commands.push(ruleCheck)
        else for (const glob of globsOfCheck(rule, check)) indexed.push({ nodeId, glob, rule, ruleCheck })
      }
    }
    this.#globs = new GlobIndex(indexed)
  }

  /** Those that this one file can break. */
  at(path: string): RuleCheck[] {
    // The export and the chats quote the checks themselves.
    const quotesChecks = path.startsWith(`${exportFolder}/`) || path.startsWith('.vibing/')
    return this.#globs
      .matching(path)
      .filter(
        ({ rule, ruleCheck: { check } }) =>
          isFrozen(check) || (readsText(check) && !quotesChecks && path !== rule.source),
      )
      .map(({ ruleCheck }) => ruleCheck)
  }

  /** The checks of one kind that a change to these files calls for. */
  dueAfter(kind: 'together' | 'passes', changed: readonly string[]): DueCheck[] {
    if (!this.rules.some(({ checks }) => checks.some((check) => check.kind === kind))) return []
    const due = new Map<RuleCheck, DueCheck>()
    for (const path of new Set(changed)) {
      for (const { ruleCheck } of path.startsWith('.vibing/') ? [] : this.#globs.matching(path)) {
        if (ruleCheck.check.kind !== kind) continue
        if (!due.has(ruleCheck)) due.set(ruleCheck, { ...ruleCheck, files: [] })
        due.get(ruleCheck)!.files.push(path)
      }
    }
    return [...due.values()]
  }

  /** Those with a check at any of these paths. */
  rulesAt(paths: string[]): CheckedRule[] {
    const ids = new Set(paths.flatMap((path) => this.at(path)).map(({ ruleId }) => ruleId))
    return ids.size === 0 ? [] : this.rules.filter(({ id }) => ids.has(id))
  }
}

const indexOfActiveRules = (heads: MapHeads) =>
  new CheckIndex(
    heads
      .list('node')
      .filter(({ type, active, checks }) => type === 'rule' && active && checks?.length)
      .sort((a, b) => (a.id < b.id ? -1 : 1))
      .map((node) => checkedRule(node, heads.globsOf(node.id))),
  )

export function checksOf(heads: MapHeads): CheckIndex {
  return heads.memo(indexOfActiveRules, ['node', 'mapping'])
}
