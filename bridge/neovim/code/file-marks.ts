import type { ParamsOf } from '#core/protocol/call'
import type { codeCalls, FileMarks } from '#core/protocol/neovim-calls'
import { checksOf, describeCheck, isAboutFiles, readsText, withChecks } from '#core/rules/checks'
import { visible } from '#core/text/visible'
import type { Editor } from '../editor'
import type { NeovimServices } from '../services'
import { mappedFile } from '../specs'

/** What a file's buffer shows: the agent's hunks, and the violations of its rules. */
export async function marksOf(
  editor: Editor,
  { maps, rules, hunks, needs }: NeovimServices,
  { path, text, isModified }: ParamsOf<typeof codeCalls.marks>,
): Promise<FileMarks> {
  const found = mappedFile(maps, needs.projects, path)
  // A frozen file is in order until someone changes it.
  const checked = found
    ? withChecks(checksOf(found.map.heads).rulesAt([found.file]), isModified ? isAboutFiles : readsText)
    : []
  // Most files have neither, and their text is then never sent.
  if (text === undefined)
    return { needsText: checked.length > 0 || hunks.at(path) !== undefined, runs: [], violations: [] }

  const [placed, findings] = await Promise.all([
    hunks.undecided(editor, path, text),
    found && checked.length > 0
      ? rules.checker.judge(found.root, checked, [{ path: found.file, after: text }])
      : undefined,
  ])
  const names = new Map(checked.map(({ id, name }) => [id, name]))
  return {
    runs: placed.flatMap(({ runs }) => runs.map((run) => ({ ...run, removed: run.removed.map(visible) }))),
    violations: (findings?.violations ?? []).map(({ line, ruleId, check }) => ({
      row: line - 1,
      message: visible(`${names.get(ruleId)}: ${describeCheck(check)}`),
    })),
  }
}
