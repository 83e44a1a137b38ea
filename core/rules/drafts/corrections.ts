import type { DiffLine } from '../../chat/diffs/diff-lines'
import { folderOf } from '../../map/importers/paths'
import type { Check } from '../../map/records'
import { checksFor } from './check-for'
import { prohibitionIn } from './prohibitions'
import { codeGlob, stackOf } from './stacks'
import { spansIn, statementsOf } from './statements'

/** What a person put right in an agent's work. `said` holds their own words, if any. */
export type Correction = { said: string } & (
  | { kind: 'lines'; file: string; lines: DiffLine[] }
  | { kind: 'command'; command: string }
  | { kind: 'write'; file: string }
)

export interface RuleStart {
  text: string
  globs: string[]
  checks: Check[]
}

/** What people most often take out of an agent's code. */
const usualSuspects =
  /\bconsole\.(?:log|debug)\b|\bfmt\.Print\w*|\bSystem\.out\.println|(?<![.\w])(?:print|eval|panic)(?=\()|\b(?:println|dbg|todo|panic)!|\.unwrap\(\)|\bas any\b|(?<=: )any\b|\bdebugger\b|@ts-(?:ignore|nocheck)|eslint-disable|# (?:type: ignore|noqa)/g
const imported =
  /\b(?:from |require\(|^import )['"]([\w@][^'"]*)['"]|^\s*(?:from ([\w.]+) import|import ([\w.]+)$)/gm

/** A first version for the person to edit, so it may guess where Draft rules would not. */
export function ruleFrom(correction: Correction): RuleStart {
  const said = correction.said.trim()
  switch (correction.kind) {
    case 'command': {
      const pattern = startOf(correction.command)
      return {
        text: `Never run \`${pattern}\`. ${said}`.trim(),
        globs: [],
        checks: [{ kind: 'command', pattern }],
      }
    }
    case 'write': {
      const { file } = correction
      return {
        text: `Do not edit \`${file}\`. ${said}`.trim(),
        globs: [file],
        checks: [{ kind: 'frozen', pattern: file }],
      }
    }
    case 'lines': {
      const likely = likelyIn(correction.lines, said)
      const text = said || (likely ? `Do not use \`${likely.thing}\`.` : '')
      return { text, globs: [areaOf(correction.file)], checks: likely?.checks ?? [] }
    }
  }
}

/** The program, its subcommand and the options that follow, of the first command that does more than `cd`. */
function startOf(line: string): string {
  const command =
    line
      .split(/&&|\|\||[;|\n]/)
      .map((each) => each.trim())
      .find((each) => !/^(cd |$)/.test(each)) ?? line
  return (
    /^(?:\w+=\S* )*(\S+(?: run)?(?: [a-z][\w:-]*(?= |$))?(?: --?[\w-]+(?= |$))*)/.exec(command)?.[1] ??
    command
  )
}

function areaOf(file: string): string {
  const [folder, stack] = [folderOf(file), stackOf(file)]
  return stack ? codeGlob([stack], folder) : folder ? `${folder}/**` : file
}

/** What the comment forbids, else what it quotes of the new lines, else what is new in them and often unwanted. */
function likelyIn(lines: DiffLine[], said: string): { thing: string; checks: Check[] } | undefined {
  const textOf = (wanted: DiffLine['kind']) =>
    lines
      .filter(({ kind }) => kind === wanted)
      .map(({ text }) => text)
      .join('\n')
  const [added, removed] = [textOf('added'), textOf('removed')]
  const isNew = (thing: string) => added.includes(thing) && !removed.includes(thing)
  const modules = [...added.matchAll(imported)]
    .map((match) => match[1] ?? match[2] ?? match[3]!)
    .filter(isNew)
  const suspects = [...(added.match(usualSuspects) ?? []).filter(isNew), ...modules]
  const [thing] = [
    ...statementsOf(said).flatMap((statement) => prohibitionIn(statement)?.things ?? []),
    ...spansIn(said).filter((span) => isNew(span.replace('()', '('))),
    ...suspects.filter((suspect) => said.includes(suspect)),
    // A comment that names none of them may be about anything.
    ...(said && !/\b(log|print|debug|unwrap|panic|cast|ignore|import|dependenc)/i.test(said) ? [] : suspects),
  ]
  if (!thing) return undefined
  const checks = checksFor(thing, modules.includes(thing) ? 'import' : 'use').map(({ check }) => check)
  return { thing, checks: checks.length > 0 ? checks : [{ kind: 'text', pattern: thing }] }
}
