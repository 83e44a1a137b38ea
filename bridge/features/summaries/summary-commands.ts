import { basename, dirname, join } from 'node:path'
import { titledStem } from '#core/chat/file-names'
import { messageOf } from '#core/text/message-of'
import { displayPath } from '../../base/paths'
import { refuseWhileResponding, type ChatCommand, type InChat } from '../../chats/command'
import { numberedPath } from '../../chats/storage/free-path'
import { generateSummary, generateTitle, insertSummary, summaryIn } from './summaries'
import type { DailyNeeds } from './daily-files'
import { createOffshoot } from '../../chats/offshoots'
import type { Links } from './links'

export type SummaryNeeds = DailyNeeds & { links: Links }

const longestTitle = 200

export const summarize: ChatCommand<SummaryNeeds> = {
  name: 'summarize',
  slash: { usage: '', about: 'Show a summary of the conversation' },
  run: async (context) => ({ markdown: `# Summary\n\n${await generateSummary(context)}` }),
}

export const summarizeInto: ChatCommand<SummaryNeeds> = {
  name: 'insert-summary',
  menu: [{ title: 'Add a summary' }, { title: 'Add a summary and a title', argument: '--with-title' }],
  async run(context, option) {
    if (option !== '' && option !== '--with-title')
      throw new Error(`"${option}" is not an option. There is only --with-title.`)
    refuseWhileResponding(context.chat, 'summarise')
    await insertSummary(context)
    const done = 'The summary is at the top of the chat.'
    if (option === '') return { message: done }
    try {
      return { message: `${done} ${await rename(context, await generateTitle(context))}` }
    } catch (error) {
      throw new Error(`${done} The title failed: ${messageOf(error)}`, { cause: error })
    }
  },
}

export const setTitle: ChatCommand<SummaryNeeds> = {
  name: 'set-title',
  menu: [
    {
      title: 'Rename…',
      input: {
        label: 'Title',
        hint: 'The file is named after it. Links in other chats follow.',
        submit: 'Rename',
        startsFrom: 'title',
      },
    },
    { title: 'Generate a title' },
  ],
  async run(context, title) {
    refuseWhileResponding(context.chat, 'set a title')
    return { message: await rename(context, title || (await generateTitle(context))) }
  },
}

export const handoff: ChatCommand<SummaryNeeds> = {
  name: 'handoff',
  menu: [{ title: 'Hand off to a new chat' }],
  async run(context) {
    const { chat, chats } = context
    refuseWhileResponding(chat, 'hand off')
    const summary = summaryIn(chat) ?? (await insertSummary(context))
    const next = createOffshoot(chats, chat, {
      ending: (count) => `-handoff-${count}`,
      fields: { continued_from: chat.shownPath },
    })
    next.editDraft('', `This continues ${chat.shownPath}, which is summarised here.\n\n${summary}`)
    await next.file.save()
    return { openChat: next.id }
  },
}

async function rename({ chat, links }: InChat<SummaryNeeds>, title: string): Promise<string> {
  const { file } = chat
  const path = numberedPath(join(dirname(file.path), `${titledStem(title, new Date())}.md`), file.path)
  if (path !== file.path) {
    chat.stored.saveOrHold({ movingTo: displayPath(chat.project.path, path) })
    await file
      .moveTo(path)
      .finally(() => chat.stored.data.movingTo && chat.stored.saveOrHold({ movingTo: undefined }))
  }
  chat.setFields({ title: title.replace(/\s+/g, ' ').slice(0, longestTitle).trim() })
  await file.save()
  return [`Renamed to ${basename(path)}.`, ...(await links.settled())].join(' ')
}
