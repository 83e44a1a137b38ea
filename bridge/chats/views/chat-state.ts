import { fieldWarnings } from '#core/chat/chat-fields'
import { languageName } from '#core/chat/languages'
import { argumentOf } from '#core/chat/reply/reply-writer'
import { aboutOf } from '#core/chat/reply/tool-facts'
import type { ChatState } from '#core/protocol/chat-calls'
import { messageOf } from '#core/text/message-of'
import { backendNamed, backends, noSuchAgent } from '../../agents/backends'
import type { Chat } from '../chat'
import { effortsOf } from '../commands/session-commands'
import type { Needs } from '../kernel'
import { languageOf } from '../turns/launch'
import { projectPrompt } from '../turns/project-prompt'
import { quotedPrompts, wakeUpsOf } from '../turns/sessions'
import { waitingMessages } from '../messages'

export type StateNeeds = Needs<'chats' | 'sessions' | 'gate' | 'deliveries' | 'settings' | 'features'>

const { timeZone } = new Intl.DateTimeFormat().resolvedOptions()

export function stateOf(chat: Chat, needs: StateNeeds): ChatState {
  const { turn, stored } = chat
  const state: ChatState = {
    ...needs.chats.summarize(stored),
    agent: chat.backend.id,
    agents: backends.map(({ id, name }) => ({ id, name })),
    model: chat.turnSettings.model,
    models: needs.sessions.modelsOf(chat),
    effort: chat.turnSettings.effort,
    efforts: effortsOf({ ...needs, chat }),
    workingDir: chat.field('working_dir'),
    permissions: chat.permissions.current,
    grants: [
      ...stored.data.grants,
      ...needs.gate.projectGrants.of(chat.projectId).map((grant) => ({ ...grant, inProject: true })),
    ],
    unconfirmed: [],
    warnings: [],
    asks: chat.asks.all,
    queue: waitingMessages(chat).map(({ id, text, from, kind, held }) => ({
      id,
      text,
      held,
      from: from ?? (kind === 'User' ? undefined : kind),
      steering: chat.backend.supports.steering && (turn?.steering.has(id) ?? false),
    })),
    cannotSteer: !chat.backend.supports.steering,
    running: [...chat.running.values()].map((tool) => ({
      id: tool.id,
      name: tool.name,
      argument: argumentOf(tool).slice(0, 300),
      inSubagent: tool.parentId !== undefined,
      about: aboutOf(tool),
      steps: tool.steps,
      startedAt: Math.max(tool.startedAt, chat.verdicts.get(tool.id)?.allowedAt ?? 0),
      printed: tool.printed,
    })),
    activity: turn?.activity,
    openRecord: turn?.record,
    working: chat.working,
    timeZone,
    todos: stored.data.todos,
    images: stored.data.images,
  }
  try {
    state.tree = chat.worktree ?? chat.project.path
    state.unconfirmed = unconfirmedIn(chat, needs)
    state.warnings = warningsOf(chat, needs)
    for (const { view } of needs.features) {
      const { warnings = [], unconfirmed = [], ...others } = view?.state?.(chat) ?? {}
      state.warnings.push(...warnings)
      state.unconfirmed.push(...unconfirmed)
      Object.assign(state, others)
    }
  } catch (error) {
    // The project's folder is gone; the chat can still be read.
    state.warnings = [messageOf(error)]
  }
  return state
}

function unconfirmedIn(chat: Chat, { gate }: StateNeeds): string[] {
  const doubted = gate.inheritedBy(chat)?.doubted ?? []
  return [...chat.permissions.unconfirmed, ...doubted.map(({ file, phrase }) => `${phrase} through ${file}`)]
}

/** Accepts or refuses what `unconfirmed` listed. */
export function confirm(chat: Chat, needs: StateNeeds, shown: string[], accept: boolean): void {
  if (accept && stateOf(chat, needs).unconfirmed.some((phrase) => !shown.includes(phrase))) {
    throw new Error('More was changed meanwhile. Look at the list again.')
  }
  chat.emit('confirmed', accept)
  if (accept) chat.permissions.confirmAll()
  else if (chat.permissions.unconfirmed.length > 0) chat.permissions.rejectAll()
  for (const { file, phrase } of needs.gate.inheritedBy(chat)?.doubted.splice(0) ?? []) {
    needs.gate.claudeSettings.judge(file, phrase, accept)
  }
  chat.changed()
}

function warningsOf(chat: Chat, { settings, gate, deliveries, sessions }: StateNeeds): string[] {
  const warm = sessions.of(chat)
  const wakeUps = warm && quotedPrompts(wakeUpsOf(warm))
  const agent = chat.backend.id
  const language = languageOf(chat, settings)
  return [
    chat.file.problem,
    wakeUps && `${chat.backend.name} stays running, to wake itself with ${wakeUps}. Ask it to cancel that.`,
    !backendNamed(agent) && noSuchAgent(agent),
    !chat.backend.supports.steering &&
      Boolean(chat.turn?.steering.size) &&
      `${chat.backend.name} takes no message during a turn. Yours is sent when this one ends.`,
    language && !languageName(language) && `"${language}" is not a language code, so it is ignored.`,
    projectPrompt(chat).problem,
    ...fieldWarnings(chat.file.frontmatter),
    ...(gate.inheritedBy(chat)?.problems ?? []),
    ...deliveries.warningsFor(chat),
  ].filter((warning): warning is string => Boolean(warning))
}
