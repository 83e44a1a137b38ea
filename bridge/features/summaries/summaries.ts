import { findSummary } from '#core/chat/summary'
import { tidySummary, writeSummary } from '#core/chat/summary-edit'
import { utilityCall, type UtilityServices } from '../../agents/utility-call'
import type { Chat } from '../../chats/chat'
import { languageOf } from '../../chats/turns/launch'
import { lastReplyIn, transcriptOf } from '../../chats/transcript'
import type { InChat } from '../../chats/command'
import { working } from '../../chats/working'

const summaryInstructions = `You are given a conversation between a programmer and a coding agent. Do not answer or continue it.
Summarise it so that someone could take over the work from your summary alone. Keep file names, commands, decisions and their reasons.
Answer in Markdown only, as short lists under these level-3 headings, leaving out any that would be empty: Work done, Problems and fixes, Still open, Related issues.`

const titleInstructions = `You are given a conversation between a programmer and a coding agent, or its summary. Do not answer or continue it.
Give it a title of at most six words that names its main subject, not its last step. Answer with the title alone.`

const longestForSummary = 400_000
const longestForTitle = 12_000

export const summaryIn = (chat: Chat) => findSummary(chat.file.document.preamble)?.text || undefined

function conversationOf({ file: { document } }: Chat, longest: number): string {
  if (!lastReplyIn(document)) throw new Error('This chat has no conversation yet.')
  return transcriptOf(document, longest)
}

async function askAbout(
  { chat, ...needs }: InChat<UtilityServices>,
  words: string,
  instructions: string,
  text: string,
) {
  const deleted = new AbortController()
  const abort = () => deleted.abort()
  chat.once('removed', abort).holders.add(deleted)
  try {
    const request = {
      chat,
      language: languageOf(chat, needs.settings),
      signal: deleted.signal,
    }
    return await working(chat, words, () =>
      utilityCall(needs, chat.projectId, { ...request, instructions, text }),
    )
  } catch (error) {
    throw deleted.signal.aborted ? new Error('The chat was deleted meanwhile.') : error
  } finally {
    chat.off('removed', abort).holders.delete(deleted)
  }
}

export async function generateSummary(context: InChat<UtilityServices>): Promise<string> {
  const conversation = conversationOf(context.chat, longestForSummary)
  const summary = tidySummary(await askAbout(context, 'Summarising', summaryInstructions, conversation))
  if (summary === '') throw new Error('The summary came back empty. Try again.')
  return summary
}

export async function insertSummary(context: InChat<UtilityServices>): Promise<string> {
  const summary = await generateSummary(context)
  const { file } = context.chat
  file.edit(writeSummary(file.document.preamble, summary))
  await file.save()
  return summary
}

export async function generateTitle(context: InChat<UtilityServices>): Promise<string> {
  const source = summaryIn(context.chat) ?? conversationOf(context.chat, longestForTitle)
  const [line = ''] = (await askAbout(context, 'Finding a title', titleInstructions, source))
    .trim()
    .split('\n')
  return line.replace(/^#+ |`/g, '').replace(/^[\s'“「]+|[\s'”」]+$/g, '')
}
