import { existsSync, readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { writeFile } from 'atomically'
import {
  dailyFile,
  dailyHeadings,
  exchangesOn,
  parseDay,
  type ProjectDay,
} from '#core/chat/commands/daily-summary'
import { ChatDocument } from '#core/chat/document'
import { Frontmatter } from '#core/chat/frontmatter'
import type { CommandResult } from '#core/protocol/chat-calls'
import { messageOf } from '#core/text/message-of'
import { utilityCall } from '../../agents/utility-call'
import { pacer } from '../../base/pacer'
import { confine, displayPath } from '../../base/paths'
import { readChat } from '../../chats/storage/chat-bytes'
import { transcriptOf } from '../../chats/transcript'
import type { ProjectCommand } from '../../chats/command'
import {
  allChats,
  chatsOfProject,
  dailyFolder,
  fromHome,
  makeDailyFolder,
  type ChatGroup,
  type DailyContext,
  type DailyNeeds,
} from './daily-files'

const instructions = `You are given one day of a programmer's conversations with coding agents in one project. Do not answer or continue them.
Write the programmer's work log for that day in Markdown, as short lists under these level-3 headings, exactly as spelled here and in this order, leaving out any that would be empty: ${dailyHeadings.join('; ')}.
Next Actions are checkboxes (- [ ]). Answer with the log alone.`

const longestPerProject = 400_000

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

      const unread: string[] = []
      const days: ProjectDay[] = []
      for (const group of await groupsOf(context))
        days.push(...(await summarise(context, group, day, unread)))
      if (days.length === 0) return { message: [`No chat has messages from ${day}.`, ...unread].join(' ') }
      const text = dailyFile(day, days, new Date())
      makeDailyFolder(root, settings)
      await writeFile(locate(), text, existsSync(locate()) ? {} : { mode: 0o600 })
      return {
        ...shown(locate(), text),
        message: [`Wrote ${displayPath(root, locate())}.`, ...unread].join(' '),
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

/** Nothing, if the group's chats have no exchange on that day. */
async function summarise(context: DailyContext, group: ChatGroup, day: string, unread: string[]) {
  const active = []
  // A fork begins with its source's exchanges.
  const seen = new Set<string>()
  const pace = pacer()
  for (const path of group.paths) {
    await pace()
    try {
      const open = context.chats.opened.find(({ file }) => file.path === path)
      if (!open && !readFileSync(path).includes(day)) continue
      const document = open?.file.document ?? ChatDocument.from(readChat(path).text)
      const exchanges = exchangesOn(document, day).filter((sections) => {
        const text = sections.map((section) => `${section.header.stamp} ${document.body(section)}`).join()
        return !seen.has(text) && seen.add(text)
      })
      if (exchanges.length > 0) active.push({ path, document, exchanges })
    } catch (error) {
      unread.push(`Left out: ${messageOf(error)}`)
    }
  }
  if (active.length === 0) return []
  const longest = Math.floor(longestPerProject / active.length)
  const text = active
    .map(
      ({ path, document, exchanges }) =>
        `[Chat: ${basename(path)}]\n\n${transcriptOf(document, longest, exchanges.flat())}`,
    )
    .join('\n\n')
  return [
    {
      name: group.name,
      summary: await utilityCall(context, group.projectId, { instructions, text }),
      files: active.map(({ path }) => fromHome(path)),
      exchanges: active.reduce((sum, { exchanges }) => sum + exchanges.length, 0),
    },
  ]
}
