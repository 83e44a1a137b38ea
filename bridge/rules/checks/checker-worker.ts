import type { CheckedRule } from '#core/rules/checks'
import { answerBridge } from '../../base/worker-process'
import { Checker, type FileChange } from './checker'

// The entry of the process that runs the bridge's checks.

export interface BridgeCalls {
  /** Undefined if it is the list that this process was last given for that root. */
  changedFiles(root: string): Promise<readonly string[] | undefined>
}

const lists = new Map<string, readonly string[]>()
const scans = new Map<number, AbortController>()
const checker = new Checker(async (root): Promise<readonly string[]> => {
  const files = await bridge.changedFiles(root)
  if (files) lists.set(root, files)
  return lists.get(root) ?? []
})

const calls = {
  judge: (root: string, rules: CheckedRule[], changes: FileChange[]) => checker.judge(root, rules, changes),
  scan(id: number, root: string, rules: CheckedRule[], paths: readonly string[], changedSince?: number) {
    const cancel = new AbortController()
    scans.set(id, cancel)
    return checker
      .scan(root, rules, paths, { changedSince, signal: cancel.signal })
      .finally(() => scans.delete(id))
  },
  languagesOf: (pattern: string) => checker.languagesOf(pattern),
  cancel: (id: number) => scans.get(id)?.abort(new Error('The scan was cancelled.')),
}

export type WorkerCalls = typeof calls

const bridge = answerBridge<BridgeCalls, WorkerCalls>(calls)
