import { describeCheck, readsText } from '#core/rules/checks'
import type { CountedDraft } from '#core/rules/drafts/draft'
import { counted } from '#core/text/numbers'
import { printable } from '#core/text/visible'
import { listFiles } from '../map/files/list-files'
import { existingFolder } from '../projects/locate'
import { Checker } from '../rules/checks/checker'
import { draftRules } from '../rules/drafts/draft-rules'

export async function draft(dir: string, { json }: { json?: boolean }): Promise<void> {
  const root = existingFolder(dir)
  const files = await listFiles(root)
  const drafts = await draftRules(root, files, new Checker(async () => files))
  if (json) console.log(JSON.stringify(drafts, null, 2))
  else if (drafts.length === 0)
    console.log(
      'Nothing to draft: found no sentence that a check could enforce, no lint or test command, and no generated files.',
    )
  else
    console.log(
      `${drafts.map(describe).join('\n\n')}\n\nNothing was changed. Add them with Draft rules, in the Context Editor.`,
    )
}

function describe({ name, source, line, quote, globs, checks, violations }: CountedDraft): string {
  return [
    name,
    `  From: ${source}${line ? `:${line}: ${quote}` : ''}`,
    ...(globs.length > 0 ? [`  Files: ${globs.join(', ')}`] : []),
    ...checks.map((check) => `  Check: ${describeCheck(check)}`),
    ...(checks.some(readsText) ? [`  Broken today in ${counted(violations, 'place')}`] : []),
  ]
    .map(printable)
    .join('\n')
}
