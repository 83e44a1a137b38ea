import { createHash } from 'node:crypto'
import { createReadStream, lstatSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import type { Language } from '#core/map/topology/code-file'
import { limits } from '#core/protocol/limits'
import { CheckIndex, isFrozen, keyOf, type CheckedRule, type RuleCheck } from '#core/rules/checks'
import { deleted } from '#core/rules/drift'
import {
  firstChangedLine,
  newViolations,
  plainText,
  type Findings,
  type Violation,
} from '#core/rules/violations'
import { messageOf } from '#core/text/message-of'
import { keepLatest } from '../../base/keep-latest'
import { pacer } from '../../base/pacer'
import { isGone, textToCheck, type FileText } from './file-text'
import { ProjectImports } from './project-imports'
import { TextReader } from './text-reader'

/** One changed file. `before` or `after` is absent if the file did not exist then, or its text is not known. */
export interface FileChange {
  path: string
  /** Its path before a rename. */
  from?: string
  before?: FileText
  after?: FileText
}

export interface ScanOptions {
  /** Leaves out the files that were last changed before this time. */
  changedSince?: number
  signal?: AbortSignal
}

export interface Scan extends Findings {
  /** The files that some check applies to, less those left out. */
  scanned: string[]
}

const mostIndexes = 8

const plain = (text: FileText) => (typeof text === 'string' ? plainText(text) : text)
const frozenAmong = (checks: RuleCheck[]) => checks.filter(({ check }) => isFrozen(check))
const checkAndPath = (each: RuleCheck & { path: string }) => `${keyOf(each)}\n${each.path}`

/** Runs the checks that one file can break. It may block for seconds, so the bridge has one in a process of its own. */
export class Checker {
  /** An agent's writes mostly come with the same rules, whose globs need then not be compiled again. */
  readonly #indexes = new Map<string, CheckIndex>()

  /** `filesOf` is asked only for a check on imports. */
  constructor(private readonly filesOf: (root: string) => Promise<readonly string[]>) {}

  /** The violations that these changes bring in. A frozen file among them has changed, even if its text reads the same. */
  async judge(root: string, rules: CheckedRule[], changes: FileChange[]): Promise<Findings> {
    const index = this.#indexOf(rules)
    const imports = new ProjectImports(root, this.filesOf)
    const [earlier, now] = [new TextReader(imports), new TextReader(imports)]
    const frozen: Violation[] = []
    for (const change of changes) frozen.push(...(await frozenBy(change, root, index)))
    const edits = changes.filter(
      ({ path, from = path, before, after }) =>
        before !== after || typeof after !== 'string' || from !== path,
    )
    for (const { path, after } of edits) if (after) await now.read(index.at(path), path, plain(after))

    // Most changes break nothing, and what the files held before is then of no interest.
    const broken = new Set(now.violations.map(keyOf))
    for (const { path, from = path, before } of broken.size > 0 ? edits : []) {
      const checks = index.at(from).filter((each) => broken.has(keyOf(each)))
      if (before) await earlier.read(checks, from, plain(before), path)
    }
    // Where a file's old violations are not known, none of its present ones can be called new.
    const unknown = new Set(earlier.failures.map(checkAndPath))
    const known = now.violations.filter((each) => !unknown.has(checkAndPath(each)))
    return {
      violations: [...frozen, ...newViolations(earlier.violations, known)],
      failures: [...earlier.failures, ...now.failures],
    }
  }

  /** Every violation in these files. Each frozen file is among them, with a digest of what it holds. */
  async scan(root: string, rules: CheckedRule[], paths: readonly string[], options: ScanOptions = {}) {
    const index = this.#indexOf(rules)
    const reader = new TextReader(new ProjectImports(root, this.filesOf))
    const { violations, failures } = reader
    const scanned: string[] = []
    const pace = pacer(options.signal)
    for (const path of paths) {
      await pace()
      const checks = index.at(path)
      if (checks.length === 0) continue
      const [file, frozen] = [join(root, path), frozenAmong(checks)]
      try {
        if (options.changedSince && lstatSync(file).ctimeMs < options.changedSince) continue
        for (const each of frozen)
          violations.push({ ...each, path, line: 1, text: '', found: await stateOf(file) })
      } catch (error) {
        if (!isGone(error))
          failures.push(...frozen.map((each) => ({ ...each, path, reason: messageOf(error) })))
      }
      const text = checks.length > frozen.length && textToCheck(file)
      if (text) await reader.read(checks, path, plain(text))
      scanned.push(path)
    }
    return { violations, failures, scanned } satisfies Scan
  }

  /** The languages in which a `code` pattern can be looked for. Throws if there is none. */
  async languagesOf(pattern: string): Promise<Language[]> {
    return (await import('./code-patterns')).languagesOfPattern(pattern)
  }

  #indexOf(rules: CheckedRule[]): CheckIndex {
    const key = JSON.stringify(rules)
    return keepLatest(this.#indexes, key, this.#indexes.get(key) ?? new CheckIndex(rules), mostIndexes)
  }
}

/** The `frozen` checks that a change breaks. `found` is a digest of the new content, the same that a scan gives. */
async function frozenBy({ path, from = path, before, after }: FileChange, root: string, index: CheckIndex) {
  const violations: Violation[] = []
  for (const touched of new Set([from, path])) {
    const checks = frozenAmong(index.at(touched))
    if (checks.length === 0) continue
    const isEdit = from === path && typeof after === 'string' && typeof before === 'string'
    const line = isEdit ? firstChangedLine(plainText(before), plainText(after)) : 1
    const found = touched === path ? await stateAfter(join(root, path), after) : deleted
    violations.push(...checks.map((each) => ({ ...each, path: touched, line, text: '', found })))
  }
  return violations
}

/** A digest of the file after the change: of `after` if the write has yet to run, else of the file on disk. */
async function stateAfter(file: string, after: FileText | undefined): Promise<string> {
  if (after === undefined) return deleted
  if (typeof after === 'string' && after !== textToCheck(file))
    return nameOf(createHash('sha256').update(after))
  return stateOf(file).catch(() => '')
}

const nameOf = (hash: ReturnType<typeof createHash>) => hash.digest('base64url').slice(0, 16)

async function stateOf(file: string): Promise<string> {
  const [hash, stats] = [createHash('sha256'), lstatSync(file)]
  if (stats.isSymbolicLink()) hash.update(readlinkSync(file))
  else if (stats.isFile() && stats.size <= limits.checkedFileBytes) hash.update(readFileSync(file))
  else if (stats.isFile()) for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer)
  return nameOf(hash)
}

export type Judge = Pick<Checker, 'judge'>
