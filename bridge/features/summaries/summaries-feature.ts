import { bindCommands } from '../../chats/command'
import type { Feature } from '../../chats/feature'
import { dailySummary, dailySummaryAll } from './daily-commands'
import type { DailyNeeds } from './daily-files'
import { Links } from './links'
import { handoff, setTitle, summarize, summarizeInto, type SummaryNeeds } from './summary-commands'

/** Titles, summaries, handoffs and daily summaries. A title renames the file, so links to it follow. */
export function summariesFeature(needs: DailyNeeds): Feature {
  const links = new Links(needs.chats, needs.projects, needs.settings)
  const commands = [summarize, setTitle, summarizeInto, handoff, dailySummary, dailySummaryAll]
  return {
    commands: bindCommands<SummaryNeeds>({ ...needs, links }, commands),
    start: () => links.resume(),
    stop: () => links.settled(),
  }
}
