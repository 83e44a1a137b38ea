import { checkKinds } from '../map/choices'
import { globProblem } from '../map/globs'
import type { Check } from '../map/records'
import { checkProblem } from './checks'

/** A rule as one text, for an editor that has no form. */
export interface RuleText {
  name: string
  text: string
  globs: string[]
  checks: Check[]
}

const [filesHeading, checksHeading] = ['## Files', '## Checks']
const beforeMerge = 'passes before merge'
const hints = {
  text: '<!-- Name it above, say here what the agent must do, then :w -->',
  files: '<!-- One glob a line. With none, it holds for every file. -->',
  checks: `<!-- One a line, as in "code: console.log($$$)". Kinds: ${[...checkKinds, beforeMerge].join(', ')} -->`,
}

export function formatRule({ name, text, globs, checks }: RuleText): string {
  const checkLines = checks.map(({ kind, pattern, when }) => `${when ? beforeMerge : kind}: ${pattern}`)
  return [
    `# ${name}`,
    hints.text,
    text,
    '',
    filesHeading,
    hints.files,
    ...globs,
    '',
    checksHeading,
    hints.checks,
    ...checkLines,
    '',
  ].join('\n')
}

/** Throws, naming the line, for a glob or check that could not work. */
export function parseRule(written: string): RuleText {
  const lines = written.replace(/^\uFEFF/, '').split(/\r?\n/)
  const lastAt = (heading: string) =>
    lines.findLastIndex((line) => line.trim().toLowerCase() === heading.toLowerCase())
  const [filesAt, checksAt] = [lastAt(filesHeading), lastAt(checksHeading)]
  const rule: RuleText = { name: '', text: '', globs: [], checks: [] }
  let part: 'text' | 'files' | 'checks' = 'text'
  for (const [at, line] of lines.entries()) {
    const item = line.trim().replace(/^- /, '')
    const refuse = (problem: string | undefined) => {
      if (problem) throw new Error(`Line ${at + 1}: ${problem}`)
    }
    if (Object.values(hints).includes(item)) continue
    if (at === filesAt || at === checksAt) part = at === filesAt ? 'files' : 'checks'
    else if (part === 'text' && rule.text.trim() === '' && !rule.name && /^#( |$)/.test(line))
      rule.name = line.slice(1).trim()
    else if (part === 'text') rule.text += `${line}\n`
    else if (item === '') continue
    else if (part === 'files') {
      refuse(globProblem(item))
      rule.globs.push(item)
    } else {
      const check = checkIn(item)
      refuse(
        check ? checkProblem(check) : `Begin a check with its kind and a colon: ${checkKinds.join(', ')}.`,
      )
      rule.checks.push(check!)
    }
  }
  rule.text = rule.text.trim()
  if (rule.text === '') throw new Error('The rule has no text. Say what the agent must do, under its name.')
  return rule
}

function checkIn(line: string): Check | undefined {
  const [, word = '', pattern = ''] = /^([a-z ]+): *(.*)/i.exec(line) ?? []
  if (word.toLowerCase() === beforeMerge) return { kind: 'passes', pattern, when: 'merge' }
  const kind = checkKinds.find((each) => each === word.toLowerCase())
  return kind && { kind, pattern }
}
