import { basename, dirname } from 'node:path'
import { titledStem } from '#core/chat/file-names'
import { messageOf } from '#core/text/message-of'
import { displayPath } from '../../base/paths'
import { refuseWhileResponding, type ChatCommand, type CommandContext } from './command'
import { freePath } from './free-path'
import { generateSummary, generateTitle, insertSummary } from './summaries'

export const summarize: ChatCommand = {
  name: 'summarize',
  slash: { usage: '', about: 'Show a summary of the conversation' },
  run: async (context) => ({ markdown: `# Summary\n\n${await generateSummary(context)}` }),
}

export const summarizeInto: ChatCommand = {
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

export const setTitle: ChatCommand = {
  name: 'set-title',
  menu: [
    {
      title: 'Rename…',
      input: {
        label: 'Title',
        hint: 'It becomes the file’s name. Links in other chats follow.',
        submit: 'Rename',
      },
    },
    { title: 'Generate a title' },
  ],
  async run(context, title) {
    refuseWhileResponding(context.chat, 'set a title')
    return { message: await rename(context, title || (await generateTitle(context))) }
  },
}

async function rename({ chat, links }: CommandContext, title: string): Promise<string> {
  const { file } = chat
  const stem = titledStem(title, new Date())
  const path = freePath(
    dirname(file.path),
    (count) => `${stem}${count > 1 ? `_${count - 1}` : ''}.md`,
    file.path,
  )
  if (path !== file.path) {
    chat.memory.note({ movingTo: displayPath(chat.project.path, path) })
    await file
      .moveTo(path)
      .finally(() => chat.memory.data.movingTo && chat.memory.note({ movingTo: undefined }))
  }
  return [`Renamed to ${basename(path)}.`, ...(await links.settled())].join(' ')
}
