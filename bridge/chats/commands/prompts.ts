import { fillTemplate, type Template } from '#core/chat/commands/custom-command'
import { parseSlash } from '#core/chat/commands/slash'
import { messageOf } from '#core/text/message-of'
import type { Chat } from '../chat'
import type { Engine } from '../engine'
import type { ProjectCommand } from './command'
import { customCommands, readPromptFile, type PromptFile } from './prompt-files'

/**
 * What the model gets for a typed message, if that holds words which the person did not write.
 * The CLI is then kept from acting on an `@path` in it, and the chat's context attaches what may be read.
 */
export async function promptFor(
  engine: Pick<Engine, 'environments' | 'features'>,
  chat: Chat,
  text: string,
): Promise<string | undefined> {
  const slash = parseSlash(text)
  if (!slash) return holdsHandoffSummary(chat) ? text : undefined
  const all = await customCommands(engine, chat)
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

export const reloadCommands: ProjectCommand = {
  name: 'reload-commands',
  needsChat: false,
  listMenu: [{ title: 'Reload commands and skills' }],
  async run({ sessions, features, projectId }) {
    for (const feature of features) feature.reload?.(projectId)
    // A CLI reads its skills and plugins when it starts. Its session goes on in the next one.
    await sessions.end(({ chat, session }) => chat.projectId === projectId && !chat.turn && !session.busy)
    sessions.forgetCatalogs(projectId)
    return { message: 'Commands, skills and plugins were reloaded.' }
  },
}
