import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { dailyHeadings, exchangesOn, type ProjectDay } from '#core/chat/commands/daily-summary'
import { ChatDocument, type Section } from '#core/chat/document'
import { Frontmatter } from '#core/chat/frontmatter'
import { groupBy } from '#core/map/group-by'
import { messageOf } from '#core/text/message-of'
import type { Backend } from '../../agents/backend'
import { backendNamed, noSuchAgent } from '../../agents/backends'
import { utilityCall } from '../../agents/utility-call'
import { pacer } from '../../base/pacer'
import { readChat } from '../../chats/storage/chat-bytes'
import { transcriptOf } from '../../chats/transcript'
import { fromHome, type ChatGroup, type DailyContext } from './daily-files'

const instructions = `You are given one day of a programmer's conversations with coding agents in one project. Do not answer or continue them.
Write the programmer's work log for that day in Markdown, as short lists under these level-3 headings, exactly as spelled here and in this order, leaving out any that would be empty: ${dailyHeadings.join('; ')}.
Next Actions are checkboxes (- [ ]). Answer with the log alone.`

const longestPerSummary = 400_000

/** A chat's exchanges on the day, and who answered them. */
interface ChatDay {
  path: string
  document: ChatDocument
  exchanges: Section[][]
  backend: Backend
  /** Only where it decides the provider. */
  model?: string
}

const providerOf = ({ backend, model }: ChatDay) => (model ? `${backend.name}, ${model}` : backend.name)

/** One summary for each provider that was chatted with, so that none is sent another's chats. */
export async function summariseDay(context: DailyContext, group: ChatGroup, day: string, leftOut: string[]) {
  const byProvider = groupBy(await chatsOn(context, group, day, leftOut), (chat) => [providerOf(chat)])
  const days: ProjectDay[] = []
  for (const [provider, chats] of byProvider) {
    const longest = Math.floor(longestPerSummary / chats.length)
    const text = chats
      .map(
        ({ path, document, exchanges }) =>
          `[Chat: ${basename(path)}]\n\n${transcriptOf(document, longest, exchanges.flat())}`,
      )
      .join('\n\n')
    const { backend, model } = chats[0]!
    const chat = { backend, turnSettings: { model } }
    days.push({
      name: byProvider.size > 1 ? `${group.name} (${provider})` : group.name,
      summary: await utilityCall(context, group.projectId, { instructions, text, chat }),
      files: chats.map(({ path }) => fromHome(path)),
      exchanges: chats.reduce((sum, { exchanges }) => sum + exchanges.length, 0),
    })
  }
  return days
}

async function chatsOn({ chats, settings }: DailyContext, group: ChatGroup, day: string, leftOut: string[]) {
  const found: ChatDay[] = []
  // A fork begins with its source's exchanges.
  const seen = new Set<string>()
  const pace = pacer()
  for (const path of group.paths) {
    await pace()
    try {
      const open = chats.opened.find(({ file }) => file.path === path)
      if (!open && !readFileSync(path).includes(day)) continue
      const document = open?.file.document ?? ChatDocument.from(readChat(path).text)
      const exchanges = exchangesOn(document, day).filter((sections) => {
        const text = sections.map((section) => `${section.header.stamp} ${document.body(section)}`).join()
        return !seen.has(text) && seen.add(text)
      })
      if (exchanges.length === 0) continue
      const fields = Frontmatter.parse(document.preamble)
      const agent = fields.text('agent') ?? settings.get('adapter', group.projectId)
      const backend = backendNamed(agent)
      if (!backend) throw new Error(`${basename(path)}. ${noSuchAgent(agent)}`)
      const model = fields.text('model') ?? settings.get('agent.default_model', group.projectId)
      const namesProvider = backend.hasManyProviders && backend.takesModel(model)
      found.push({ path, document, exchanges, backend, model: namesProvider ? model : undefined })
    } catch (error) {
      leftOut.push(`Left out: ${messageOf(error)}`)
    }
  }
  return found
}
