import { visible, visibleLine } from '../../text/visible'
import { approvalActions, type Answer, type ApprovalAction, type AskContent, type Question } from './asks'
import { trimBlankLines } from '../escape'

// An ask stands at the top of the unsent section, where it is answered by deleting the unwanted lines.

const titles = {
  approval: '⚠️  Tool approval required',
  plan: '⚠️  Plan approval required',
  question: '⚠️  Answer required',
}
const footer = 'Please select and press <CR> to send.'
const options = {
  approval: [
    '1. allow_once - Allow this execution only',
    '2. deny_once - Deny this execution only',
    '3. allow_for_session - Allow for this session',
    '4. deny_for_session - Deny for this session',
  ],
  plan: ['1. allow_once - Approve the plan and start', '2. deny_once - Keep planning'],
}
const optionLine = new RegExp(`^[> ]*\\d+\\. *(${approvalActions.join('|')}) *-`)

export const approvalOption = (action: ApprovalAction) =>
  options.approval.find((line) => line.includes(` ${action} `)) ?? action

/** The agent's own lines get a margin, so that none of them can pass for an option or a header. */
const margin = '  │ '
const continued = (text: string) => visible(text).replaceAll('\n', `\n${margin}`)
const quoted = (text: string) => margin + continued(text.trimEnd())
const oneLine = (text: string) => visibleLine(text).trim()

export function formatAsk(ask: AskContent): string {
  return [titles[ask.kind], ...paragraphsOf(ask), footer].join('\n\n')
}

function paragraphsOf(ask: AskContent): string[] {
  // The plan itself is part of the reply.
  if (ask.kind === 'plan') return [options.plan.join('\n')]
  if (ask.kind === 'question') {
    return ask.questions.flatMap((question) => [questionLine(question), optionLines(question).join('\n')])
  }
  const facts = [{ label: 'Tool', value: ask.tool }, ...ask.details, { label: 'Why', value: ask.reason }]
  return [
    facts.map(({ label, value }) => `${label}: ${continued(value)}`).join('\n'),
    ...(ask.diff ? [quoted(ask.diff)] : []),
    options.approval.join('\n'),
  ]
}

const questionLine = ({ question }: Question) =>
  oneLine(question).replace(/^(?=[#\d-])|^(?=Please select)/, '? ')
const labelLine = ({ multiSelect }: Question, label: string, index: number) =>
  `${multiSelect ? '-' : `${index + 1}.`} ${oneLine(label)}`

function optionLines(question: Question): string[] {
  return question.options.flatMap(({ label, description }, index) => [
    labelLine(question, label, index),
    ...(description ? [`  ${oneLine(description)}`] : []),
  ])
}

/** Where the ask stands in an unsent section. Without its footer, it runs to its last option. */
export function findAskBlock(body: string): { from: number; to: number } | undefined {
  const from = Math.min(...Object.values(titles).map((title) => body.indexOf(`\n${title}`) + 1 || Infinity))
  if (from === Infinity) return undefined
  let at = from
  let to = from
  for (const line of body.slice(from).split('\n')) {
    const end = at + line.length
    if (line.trimEnd() === footer) return { from, to: end }
    // Words typed at the footer's end are the person's.
    if (line.startsWith(footer)) return { from, to: at + footer.length }
    if (at === from || optionLine.test(line)) to = end
    at = end + 1
  }
  return { from, to }
}

/** A question as vibing.nvim leaves it in the draft: the lines that are kept go out as a message. */
export function plainQuestionIn(block: string): string {
  return block.startsWith(titles.question)
    ? block.slice(titles.question.length).replace(footer, '').trim()
    : ''
}

function actionsLeftIn(text: string): ApprovalAction[] {
  return text
    .split('\n')
    .flatMap((line) => approvalActions.filter((name) => name === optionLine.exec(line)?.[1]))
}

/** The tool and details of an approval that outlived its turn. */
export function approvalIn(block: string): { tool: string; details: Record<string, string> } | undefined {
  const facts = block.replaceAll(`\n${margin}`, '\0').matchAll(/^(Tool|Command|File|Pattern|URL): (.*)$/gm)
  const { Tool: tool, ...details } = Object.fromEntries(
    [...facts].map(([, label = '', value = '']) => [label, value.replaceAll('\0', '\n')]),
  )
  return tool === undefined ? undefined : { tool: tool.trim(), details }
}

/** What the person left of the block, and typed beside it. Undefined if that is no answer. */
export function readAnswer(ask: AskContent, block: string, typed: string): Answer | undefined {
  if (ask.kind === 'question') return readChoices(ask.questions, block, typed)
  const [action, ...others] = actionsLeftIn(`${block}\n${typed}`)
  const words = typed.split('\n').filter((line) => !optionLine.test(line))
  return action && others.length === 0 ? { action, message: trimBlankLines(words.join('\n')) } : undefined
}

function readChoices(questions: Question[], block: string, typed: string): Answer | undefined {
  const lines = block.split('\n').map((line) => line.trimEnd())
  let start = 0
  const answers = questions.map((question, index) => {
    const next = questions[index + 1]
    const found = next ? lines.indexOf(questionLine(next), start + 1) : -1
    const own = found < 0 ? lines.slice(start) : lines.slice(start, found)
    start = Math.max(start, found)
    const left = question.options.filter(({ label }, at) => own.includes(labelLine(question, label, at)))
    const untouched = left.length === question.options.length
    const chosen = !(untouched && typed) && (question.multiSelect || left.length === 1)
    return chosen ? left.map(({ label }) => label).join(', ') : ''
  })
  if (!typed && answers.some((answer, at) => answer === '' && !questions[at]?.multiSelect)) return undefined
  return { answers: answers.map((answer) => [answer, typed].filter(Boolean).join('\n')) }
}
