import type { Ask } from './asks'

/** As plain text, for another chat or a picker. */
export function describeAsk(ask: Ask): string {
  if (ask.kind === 'plan') return `Start on this plan?\n${ask.plan}`
  if (ask.kind === 'question')
    return ask.questions
      .map(({ question, options }) => `${question} (${options.map(({ label }) => label).join(' / ')})`)
      .join('\n')
  return [`Tool: ${ask.tool}`, ...ask.details.map(({ label, value }) => `${label}: ${value}`), ask.diff ?? '']
    .join('\n')
    .trimEnd()
}
