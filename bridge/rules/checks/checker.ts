import { createHash } from 'node:crypto'
import { createReadStream, lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs'
import { join } from 'node:path'
import { languageOf } from '#core/map/topology/code-file'
import { limits, refuseOver } from '#core/protocol/limits'
import { messageOf } from '#core/text/message-of'
import { CheckIndex, keyOf, type CheckedRule, type RuleCheck } from '#core/rules/checks'
import {
  firstChangedLine,
  importHits,
  newViolations,
  plainText,
  textHits,
  type Findings,
} from '#core/rules/violations'
import { pacer } from '../../base/pacer'
import type { importsReader } from '../../map/topology/imports-of'
import { TooSlow, withinTimeLimit } from './time-limit'

/** A text is absent where there is no such file, or it cannot be told. */
export interface FileChange {
  path: string
  /** Its path before a rename. */
  from?: string
  before?: string
  after?: string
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

/** One minified file may be slow for a fair pattern. Three are the pattern's fault. */
const mostTimeouts = 3
/** How long manifests such as `tsconfig.json` are taken to be unchanged. */
const resolverLifeMs = 5000

type Run = Findings & {
  root: string
  timeouts: Map<string, number>
  files?: Promise<readonly string[]>
  /** Whether a word is in any file's path. */
  inProject: Map<string, boolean>
}
const newRun = (root: string): Run => ({
  root,
  violations: [],
  failures: [],
  timeouts: new Map(),
  inProject: new Map(),
})
const isFrozen = ({ check }: RuleCheck) => check.kind === 'frozen'

/** Runs checks. It may block for a second, so the bridge has one in a process of its own. */
export class Checker {
  #imports: { files: readonly string[]; at: number; read: ReturnType<typeof importsReader> } | undefined

  /** `filesOf` is asked only for a check on imports. */
  constructor(private readonly filesOf: (root: string) => Promise<readonly string[]>) {}

  /** The violations that these changes bring in. A frozen file among them has changed, even if its text reads the same. */
  async judge(root: string, rules: CheckedRule[], changes: FileChange[]): Promise<Findings> {
    const index = new CheckIndex(rules)
    const [earlier, now] = [newRun(root), newRun(root)]
    for (const { path, from = path, before, after } of changes) {
      const [old, text] = [before && plainText(before), after && plainText(after)]
      for (const touched of new Set([from, path])) {
        const line = from === path && text !== undefined ? firstChangedLine(old ?? '', text) : 1
        for (const frozen of index.at(touched).filter(isFrozen))
          now.violations.push({ ...frozen, path: touched, line, text: '', found: '' })
      }
      if (old === text && from === path) continue
      const failed = earlier.failures.length
      // Most edits leave the imports alone, and those then need no resolving.
      const hasImportCheck = index.at(path).some(({ check }) => check.kind === 'import')
      const keepsImports =
        hasImportCheck && from === path && (await haveSameImports(path, old ?? '', text ?? ''))
      const checksAt = (at: string) =>
        index.at(at).filter(({ check }) => !keepsImports || check.kind !== 'import')
      if (old) await this.#read(earlier, checksAt(from), from, old, path)
      // Where the old violations are not known, none can be called new.
      const unknown = earlier.failures.slice(failed)
      const checks = checksAt(path).filter((each) => !unknown.some((other) => keyOf(other) === keyOf(each)))
      if (text) await this.#read(now, checks, path, text)
    }
    const failures = [...earlier.failures, ...now.failures]
    return { violations: newViolations(earlier.violations, now.violations), failures }
  }

  /** Every violation in these files. Each frozen file is among them, with a digest of what it holds. */
  async scan(root: string, rules: CheckedRule[], paths: readonly string[], options: ScanOptions = {}) {
    const index = new CheckIndex(rules)
    const run = newRun(root)
    const scanned: string[] = []
    const pace = pacer(options.signal)
    for (const path of paths) {
      await pace()
      const checks = index.at(path)
      if (checks.length === 0) continue
      const file = join(root, path)
      try {
        const stats = lstatSync(file)
        if (stats.ctimeMs < (options.changedSince ?? 0)) continue
        for (const frozen of checks.filter(isFrozen))
          run.violations.push({ ...frozen, path, line: 1, text: '', found: await digestOf(file, stats) })
        // A link's target is checked under its own name, if it is the project's at all.
        if (stats.isFile() && stats.size <= limits.checkedFileBytes && !checks.every(isFrozen))
          await this.#read(run, checks, path, plainText(readFileSync(file, 'utf8')))
      } catch (error) {
        const isGone = ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')
        if (!isGone) run.failures.push(...checks.map((each) => ({ ...each, path, reason: messageOf(error) })))
      }
      scanned.push(path)
    }
    return { violations: run.violations, failures: run.failures, scanned } satisfies Scan
  }

  async #read(run: Run, checks: RuleCheck[], path: string, text: string, reportedAs = path): Promise<void> {
    if (text.length > limits.checkedFileBytes || text.includes('\0')) return
    let imports: ReturnType<ReturnType<typeof importsReader>> | undefined
    for (const each of checks) {
      const { kind } = each.check
      const timeouts = run.timeouts.get(keyOf(each)) ?? 0
      if (kind === 'frozen' || timeouts >= mostTimeouts || (kind === 'import' && !languageOf(path))) continue
      try {
        if (kind === 'import' && !(await this.#mayImport(run, each.check.pattern, path, text))) continue
        const hits =
          kind === 'import'
            ? importHits(each, path, text, await (imports ??= this.#importsOf(run, path, text)))
            : kind === 'regex'
              ? withinTimeLimit(() => textHits(each, text))
              : textHits(each, text)
        for (const hit of hits) run.violations.push({ ...each, ...hit, path: reportedAs })
      } catch (error) {
        if (error instanceof TooSlow) run.timeouts.set(keyOf(each), timeouts + 1)
        const gaveUp = run.timeouts.get(keyOf(each)) === mostTimeouts ? ' It was tried on no more files.' : ''
        run.failures.push({ ...each, path: reportedAs, reason: messageOf(error) + gaveUp })
      }
    }
  }

  /** Parsing is most of a scan's time. A name that is none of the project's files has to be spelled out. */
  async #mayImport(run: Run, pattern: string, path: string, text: string): Promise<boolean> {
    const word = /^[\w@.:/-]*?(\w+)[/*]*$/.exec(pattern)?.[1]
    if (word === undefined || text.includes(word) || path.includes(word)) return true
    if (!run.inProject.has(word)) {
      const files = await (run.files ??= this.filesOf(run.root))
      run.inProject.set(
        word,
        files.some((file) => file.includes(word)),
      )
    }
    return run.inProject.get(word)!
  }

  async #importsOf(run: Run, path: string, text: string) {
    refuseOver(limits.codeFileBytes, text.length, 'For reading its imports, the file')
    const files = await (run.files ??= this.filesOf(run.root))
    if (this.#imports?.files !== files || performance.now() - this.#imports.at > resolverLifeMs) {
      const { importsReader } = await import('../../map/topology/imports-of')
      this.#imports = { files, at: performance.now(), read: importsReader(run.root, files) }
    }
    return this.#imports.read(path, text)
  }
}

async function haveSameImports(path: string, before: string, after: string): Promise<boolean> {
  const { parseCode } = await import('../../map/topology/parse/parse-code')
  const written = async (text: string) => {
    const { imports, problem } = await parseCode(path, text)
    return problem ? undefined : JSON.stringify(imports.map(({ specifier, names }) => [specifier, names]))
  }
  const old = await written(before)
  return old !== undefined && old === (await written(after))
}

async function digestOf(file: string, stats: Stats): Promise<string> {
  const hash = createHash('sha256')
  if (stats.isSymbolicLink()) hash.update(readlinkSync(file))
  else if (stats.isFile() && stats.size <= limits.checkedFileBytes) hash.update(readFileSync(file))
  else if (stats.isFile()) for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer)
  return hash.digest('base64url').slice(0, 16)
}

export type Judge = Pick<Checker, 'judge'>
