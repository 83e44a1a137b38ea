import { idFrom, newMapping, newNode } from '../../map/new-records'
import type { Check, Edit } from '../../map/records'

/** A rule that Vibeward proposes. Nothing is stored until a person adds it. */
export interface Draft {
  name: string
  content: string
  /** The file that it was drawn from. */
  source: string
  /** The place in that file, where one line says it. */
  line?: number
  quote?: string
  globs: string[]
  checks: Check[]
}

export interface CountedDraft extends Draft {
  /** How many places break it today. A command is never run to find out. */
  violations: number
}

/** Where in a file some text first stands. */
export function placeIn(text: string, wanted: string | RegExp): Pick<Draft, 'line' | 'quote'> {
  const lines = text.split('\n')
  const at = lines.findIndex((line) =>
    typeof wanted === 'string' ? line.includes(wanted) : wanted.test(line),
  )
  return at < 0 ? {} : { line: at + 1, quote: lines[at]!.trim().slice(0, 300) }
}

/** The same draft gives the same id, so that two browsers that add it make one rule. */
export const idOfDraft = ({ globs, checks }: Draft) =>
  idFrom('draft', ...globs, ...checks.flatMap(({ kind, pattern }) => [kind, pattern]))

export function editsFor(draft: Draft): Edit[] {
  const { name, content, globs, checks } = draft
  const node = newNode({ id: idOfDraft(draft), type: 'rule', name, content, checks })
  return [node, ...globs.map((glob) => newMapping(node.id, glob))].map((next) => ({ next }))
}

/** The first message of a chat in which the agent drafts rules. */
export function requestForMore(drafts: Draft[]): string {
  return [
    "Read this project's agent files, lint settings and a sample of its code. Find up to five conventions that it keeps to, that an agent could break by accident, and that no linter catches.",
    'Propose each with `vibeless_propose`: one or two sentences, the globs of the files it holds for, and a check. Search the code first, and leave out a check that correct code would break. Change no file.',
    'A check of kind `text`, `regex`, `code` (an ast-grep pattern), `import` or `command` names what is forbidden. `frozen` takes a glob that must not change, `together` one that must change too, and `passes` a command that must succeed.',
    drafts.length > 0 && `These are drafted already: ${drafts.map(({ name }) => name).join('; ')}.`,
  ]
    .filter(Boolean)
    .join('\n\n')
}
