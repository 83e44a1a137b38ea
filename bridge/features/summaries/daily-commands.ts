import { existsSync, readFileSync } from 'node:fs'
import { writeFile } from 'atomically'
import { dailyFile, parseDay, type ProjectDay } from '#core/chat/commands/daily-summary'
import { Frontmatter } from '#core/chat/frontmatter'
import type { CommandResult } from '#core/protocol/chat-calls'
import { confine, displayPath } from '../../base/paths'
import type { ProjectCommand } from '../../chats/command'
import {
  allChats,
  chatsOfProject,
  dailyFolder,
  makeDailyFolder,
  type ChatGroup,
  type DailyContext,
  type DailyNeeds,
} from './daily-files'
import { summariseDay } from './summarise-day'

function dailyCommand(
  name: string,
  title: string,
  groupsOf: (context: DailyContext) => ChatGroup[] | Promise<ChatGroup[]>,
): ProjectCommand<DailyNeeds> {
  return {
    name,
    needsChat: false,
    listMenu: [
      {
        title,
        input: { label: 'Day', hint: 'Summarises that day’s chats.', submit: 'Summarise', type: 'date' },
      },
    ],
    async run(context, argument) {
      const { projects, projectId, settings } = context
      const [, typed = '', option] = /^(.*?)\s*(--overwrite|--show)?$/s.exec(argument) ?? []
      const day = parseDay(typed, new Date())
      const root = projects.trusted(projectId).path
      const folder = dailyFolder(root, settings)
      const locate = () => confine(folder, `${day}.md`)
      if (existsSync(folder) && existsSync(locate()) && option !== '--overwrite')
        return option ? shown(locate(), readFileSync(locate(), 'utf8')) : askToOverwrite(day)

      const leftOut: string[] = []
      const days: ProjectDay[] = []
      for (const group of await groupsOf(context))
        days.push(...(await summariseDay(context, group, day, leftOut)))
      if (days.length === 0) return { message: leftOut.join(' ') || `No chat has messages from ${day}.` }
      const text = dailyFile(day, days, new Date())
      makeDailyFolder(root, settings)
      await writeFile(locate(), text, existsSync(locate()) ? {} : { mode: 0o600 })
      return {
        ...shown(locate(), text),
        message: [`Wrote ${displayPath(root, locate())}.`, ...leftOut].join(' '),
      }
    },
  }
}

export const dailySummary = dailyCommand('daily-summary', 'Daily summary…', (context) => [
  chatsOfProject(context, context.projectId),
])
export const dailySummaryAll = dailyCommand('daily-summary-all', 'Daily summary of all projects…', allChats)

function askToOverwrite(day: string): CommandResult {
  const options = [
    { argument: `${day} --show`, label: 'Open it' },
    { argument: `${day} --overwrite`, label: 'Overwrite it' },
  ]
  return { pick: { title: `${day} already has a summary`, options } }
}

function shown(openFile: string, text: string): CommandResult {
  const { closingAt } = Frontmatter.parse(text)
  return { openFile, preview: text.slice(closingAt === undefined ? 0 : closingAt + 3).trim() }
}
