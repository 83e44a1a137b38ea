import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { CheckIndex } from '#core/rules/checks'
import { takesFiles, type PassResult } from '#core/rules/passes'

/** A command that a change calls for. */
export interface DueCommand extends Pick<PassResult, 'ruleId' | 'ruleName' | 'command'> {
  /** What `{files}` stands for. */
  files: string[]
  isForMerge: boolean
}

export function dueCommands(index: CheckIndex, tree: string, changed: readonly string[]): DueCommand[] {
  return index.dueAfter('passes', changed).flatMap(({ ruleId, check: { pattern: command, when }, files }) => {
    const present = takesFiles(command) ? files.filter((path) => existsSync(join(tree, path))).sort() : []
    // Given no files, most tools would take them all.
    if (takesFiles(command) && present.length === 0) return []
    const ruleName = index.rules.find(({ id }) => id === ruleId)!.name
    return { ruleId, ruleName, command, files: present, isForMerge: when === 'merge' }
  })
}
