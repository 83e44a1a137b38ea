import { fillTemplate, type Template } from '#core/chat/commands/custom-command'
import { parseSlash } from '#core/chat/commands/slash'
import { messageOf } from '#core/text/message-of'
import type { Chat } from '../chat'
import { customCommands, readPromptFile, type PromptFile, type PromptNeeds } from './prompt-files'

/**
 * The prompt to send instead of a typed message that brings in text which the person did not write: a custom command,
 * or a handoff's summary. The CLI does not expand `@path` in such a prompt; the context feature attaches what may be
 * read.
 */
export async function promptFor(needs: PromptNeeds, chat: Chat, text: string): Promise<string | undefined> {
  const slash = parseSlash(text)
  if (!slash) return holdsHandoffSummary(chat) ? text : undefined
  const all = await customCommands(needs, chat)
  const file =
    all.find(({ name }) => name === slash.name) ??
    all.find(({ name }) => name.toLowerCase() === slash.name.toLowerCase())
  return file && slash.name !== 'compact' ? fillTemplate(templateOf(file), slash.argument) : undefined
}

function templateOf(file: PromptFile): Template {
  try {
    return { name: file.name, ...readPromptFile(file) }
  } catch (error) {
    throw new Error(`/${file.name} could not be read, so nothing was sent. ${messageOf(error)}`, {
      cause: error,
    })
  }
}

function holdsHandoffSummary({ file, sidecar }: Chat): boolean {
  return file.frontmatter.has('continued_from') && !sidecar.turns.some(({ outcome }) => outcome === 'done')
}
