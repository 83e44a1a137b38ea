import { findAskBlock } from '#core/chat/asks/ask-block'
import type { Ask } from '#core/chat/asks/asks'
import { dollars, tokenCount } from '#core/chat/reply/footers'
import { stampOf } from '#core/chat/time'
import { titleOfChat } from '#core/chat/titles'
import type { ChatState, ChatStatus } from '#core/protocol/chat-calls'
import type { Look } from '#core/protocol/neovim-calls'
import { capped } from '#core/text/lists'
import { visibleLine } from '#core/text/visible'
import type { SettingsReader } from '../../agents/backend'
import type { Chat } from '../../chats/chat'
import { stateOf, type StateNeeds } from '../../chats/views/chat-state'
import { alwaysInProject, optionCount, unconfirmedId } from './answers'
import { jobNotes, requestNotes, tailOf } from './job-notes'

type Note = Look['notes'][number]

const mostOfAKind = 6
export const statusWords: Record<ChatStatus, string> = {
  idle: '',
  responding: 'responding',
  waiting_approval: 'needs approval',
  asked_question: 'needs an answer',
  error: 'failed',
}
const todoSigns = { pending: '○', in_progress: '◐', completed: '●' }

const short = (text: string) => visibleLine(text.length > 100 ? `${text.slice(0, 100)}…` : text)

const listed = (texts: string[]) => capped(texts, mostOfAKind).map((text): Note => [text, 'VibingNote'])

export function lookOf(chat: Chat, needs: StateNeeds, settings: SettingsReader): Look {
  const state = stateOf(chat, needs)
  const [ask] = state.asks
  const hasUnconfirmed = state.unconfirmed.length > 0
  return {
    id: chat.id,
    path: chat.file.path,
    title: short(titleOfChat(state, 'New chat')),
    status: state.status,
    statusline: [
      // The model's name comes from the chat file, and a statusline plugin may evaluate a `%{…}` in it.
      short(state.model ?? state.agent).replaceAll('%', ''),
      statusWords[state.status],
      state.context && tokenCount(state.context.used),
      state.cost > 0 && dollars(state.cost),
      state.isCostUnknown && 'no cost reported',
      state.payer,
    ]
      .filter(Boolean)
      .join(' · '),
    notes: notesOf(state, settings, chat.asks.isMessageBeside),
    askId: ask?.id ?? (hasUnconfirmed ? unconfirmedId(state.unconfirmed) : undefined),
    options: ask ? optionCount(ask) : hasUnconfirmed ? 2 : 0,
  }
}

/** The unsent header's row; under an ask, which may be long, that of its last line. */
export function notesRowOf({ asks, file }: Chat): number {
  const { text, draft } = file.document
  if (!draft) return 0
  const block = asks.all.length > 0 ? findAskBlock(text.sliceString(draft.headerTo, draft.to)) : undefined
  return text.lineAt(block ? draft.headerTo + block.to : draft.from).number - 1
}

function notesOf(state: ChatState, settings: SettingsReader, isMessageBeside: boolean): Note[] {
  const key = (option: number) => `${settings.get('keymaps.answer_prefix')}${option}`
  const sendKey = settings.get('keymaps.send')
  const [ask] = state.asks
  const isResponding = state.status === 'responding'
  const todos = isResponding ? state.todos.filter(({ status }) => status !== 'completed') : []
  const running = ask ? [] : state.running
  const notes: Note[] = [
    ...listed(todos.map(({ status, text }) => `${todoSigns[status]} ${short(text)}`)),
    ...listed(
      running.map(
        ({ name, argument, inSubagent }) => `${inSubagent ? '  ' : ''}… ${name}(${short(argument)})`,
      ),
    ),
    ...tailOf(running.findLast(({ printed }) => printed)?.printed),
    ...listed(standingOf(state)),
    ...tailOf(state.checking?.output),
    ...jobNotes(state.worktreeJobs),
    ...requestNotes(state.work),
    ...listed(
      state.queue.map(
        ({ text, steering, held }) => `${steering ? 'Sending' : held ? 'Held' : 'Queued'}: ${short(text)}`,
      ),
    ),
    ...state.warnings.map((text): Note => [visibleLine(text), 'VibingWarning']),
    ...state.unconfirmed.map((text): Note => [
      `Not confirmed: this chat ${visibleLine(text)}`,
      'VibingWarning',
    ]),
  ]
  if (isMessageBeside)
    notes.push([
      `${key(1)}, ${key(2)}… answer · ${sendKey} on your text queues it as a message`,
      'VibingHint',
    ])
  else if (ask) notes.push([hintFor(ask, key, sendKey), 'VibingHint'])
  else if (state.unconfirmed.length > 0) notes.push([`${key(1)} confirm · ${key(2)} remove`, 'VibingHint'])
  else if (isResponding && state.queue.some(({ steering }) => !steering))
    notes.push([
      state.cannotSteer
        ? 'This agent takes it once its turn ends'
        : `${sendKey} again sends it into this turn`,
      'VibingHint',
    ])
  return notes
}

function standingOf({ activity, checking, working, pending, contextEntries = [] }: ChatState): string[] {
  const due = pending?.kind === 'resume' ? 'The turn resumes' : 'This message is sent'
  return [
    activity && `… ${activity}`,
    checking && `… Checking: ${checking.command}`,
    working && `… ${working}`,
    contextEntries.length > 0 && `Context: ${contextEntries.map((label) => `@file:${label}`).join(', ')}`,
    pending && `${due} at ${stampOf(new Date(pending.at))}. :VibingCancelResume stops that.`,
  ].flatMap((text) => (text ? [visibleLine(text)] : []))
}

function hintFor(ask: Ask, key: (option: number) => string, sendKey: string): string {
  if (ask.kind === 'question') return `${sendKey} on an option, or ${key(1)}, ${key(2)}…; or type an answer`
  // The block above lists the others.
  const always =
    optionCount(ask) === alwaysInProject ? ` · ${key(alwaysInProject)} always in this project` : ''
  return `${key(1)}, ${key(2)}… or ${sendKey} on an option${always}`
}
