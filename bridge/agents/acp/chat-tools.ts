import { z } from 'zod'
import { bindTools, defineTool, type ToolServer } from '../../mcp/tool'
import type { SessionHost } from '../backend'

// The protocol has no way to ask a question or to have a plan approved, so these are tools of ours.

interface Asker {
  host: SessionHost
  signal: AbortSignal
}

const Question = z.object({
  question: z.string(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
  multiSelect: z.boolean().optional(),
})

const tools = [
  defineTool(
    'ask_user',
    'Ask the user up to four questions, each with options, and wait for the answers.',
    { questions: z.array(Question).min(1).max(4) },
    async ({ questions }, { host, signal }: Asker) => {
      const given = await host.askQuestions(questions, signal)
      return questions.map(({ question }, at) => `${question} ${given?.[at] || '(no answer)'}`).join('\n')
    },
  ),
  defineTool(
    'propose_plan',
    'In plan mode, show the user your plan in Markdown and wait for their approval.',
    { plan: z.string() },
    async ({ plan }, { host, signal }: Asker) => {
      const decision = await host.approvePlan(plan, signal)
      return decision.allowed ? 'The user approved the plan. Carry it out now.' : decision.message
    },
  ),
]

export const chatTools = (asker: () => Asker): ToolServer =>
  bindTools({ name: 'vibeward-chat', onDemand: false }, tools, asker)

/** The names that permissions know them by. */
export const chatToolNames = new Map([
  ['mcp__vibeward-chat__ask_user', 'AskUserQuestion'],
  ['mcp__vibeward-chat__propose_plan', 'ExitPlanMode'],
])

export const planModeNote =
  'Plan mode is on: look around, and change nothing. When your plan is ready, call the propose_plan tool.'
