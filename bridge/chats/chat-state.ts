import { fieldWarnings } from '#core/chat/chat-fields'
import { languageName } from '#core/chat/languages'
import { argumentOf } from '#core/chat/reply/reply-writer'
import type { ChatState } from '#core/protocol/chat-calls'
import { messageOf } from '#core/text/message-of'
import { backendNamed, backends } from '../agents/backends'
import type { Chat } from './chat'
import { modelsOf } from './commands/session-commands'
import type { Engine } from './engine'
import { languageOf } from './turns/launch'
import { projectPrompt } from './turns/project-prompt'
import { waitingMessages } from './turns/messages'

export function stateOf(chat: Chat, engine: Engine): ChatState {
  const { turn, memory } = chat
  const state: ChatState = {
    ...engine.chats.summarize(memory),
    agent: chat.backend.id,
    agents: backends.map(({ id, name }) => ({ id, name })),
    model: chat.turnSettings.model,
    models: modelsOf(chat, engine.sessions),
    effort: chat.turnSettings.effort,
    workingDir: chat.field('working_dir'),
    permissions: chat.powers.permissions,
    grants: [
      ...memory.data.grants,
      ...engine.projectGrants.of(chat.projectId).map((grant) => ({ ...grant, inProject: true })),
    ],
    unconfirmed: [],
    warnings: [],
    asks: chat.asks.all,
    queue: waitingMessages(chat).map(({ id, text, from, kind }) => ({
      id,
      text,
      from: from ?? (kind === 'User' ? undefined : kind),
      steering: turn?.steering.has(id) ?? false,
    })),
    running: [...chat.running.values()].map((tool) => ({
      id: tool.id,
      name: tool.name,
      argument: argumentOf(tool).slice(0, 300),
      inSubagent: tool.parentId !== undefined,
    })),
    activity: turn?.activity,
    openRecord: turn?.record,
    working: chat.working,
    todos: memory.data.todos,
    images: memory.data.images,
  }
  try {
    state.unconfirmed = unconfirmedIn(chat, engine)
    state.warnings = warningsOf(chat, engine)
    for (const feature of engine.features) Object.assign(state, feature.state?.(chat))
  } catch (error) {
    // The project's folder is gone; the chat can still be read.
    state.warnings = [messageOf(error)]
  }
  return state
}

function unconfirmedIn(chat: Chat, { gate, features }: Engine): string[] {
  const doubted = gate.inheritedBy(chat)?.doubted ?? []
  return [
    ...chat.powers.unconfirmed,
    ...doubted.map(({ file, phrase }) => `${phrase} through ${file}`),
    ...features.flatMap((feature) => feature.unconfirmed?.(chat) ?? []),
  ]
}

/** The person's word on what `unconfirmed` listed. */
export function confirm(chat: Chat, engine: Engine, shown: string[], accept: boolean): void {
  if (accept && unconfirmedIn(chat, engine).some((phrase) => !shown.includes(phrase))) {
    throw new Error('More was changed meanwhile. Look at the list again.')
  }
  for (const feature of engine.features) feature.confirm?.(chat, accept)
  if (accept) chat.powers.confirmAll()
  else if (chat.powers.unconfirmed.length > 0) chat.powers.rejectAll()
  for (const { file, phrase } of engine.gate.inheritedBy(chat)?.doubted.splice(0) ?? []) {
    engine.claudeSettings.judge(file, phrase, accept)
  }
  chat.changed()
}

function warningsOf(chat: Chat, { settings, gate, features }: Engine): string[] {
  const agent = chat.field('agent')
  const language = languageOf(chat, settings)
  return [
    chat.file.problem,
    agent &&
      !backendNamed(agent) &&
      `There is no agent named "${agent}"; ${chat.backend.name} answers instead.`,
    language && !languageName(language) && `"${language}" is not a language code, so it is ignored.`,
    projectPrompt(chat).problem,
    ...fieldWarnings(chat.file.frontmatter),
    ...(gate.inheritedBy(chat)?.problems ?? []),
    ...features.flatMap((feature) => feature.warnings?.(chat) ?? []),
  ].filter((warning): warning is string => Boolean(warning))
}
