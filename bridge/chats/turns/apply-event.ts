import type { AgentEvent } from '#core/chat/reply/events'
import { inBackground } from '../../base/log'
import type { Chat } from '../chat'
import { addMessage, saveAndDequeue } from '../messages'

/** Folds one event into a chat: its reply, its sidecar and its live state. `key` is the session's name. */
export function applyEvent(source: { chat: Chat; key?: string }, event: AgentEvent): void {
  const { chat } = source
  const { turn } = chat
  if (turn?.activity && event.type !== 'session') {
    turn.activity = undefined
    chat.changed()
  }

  switch (event.type) {
    case 'session':
      if (chat.stored.data.forksEndOf || chat.stored.data.replaysTranscript)
        chat.stored.saveOrHold({ forksEndOf: undefined, replaysTranscript: undefined })
      if (source.key === event.id) break
      source.key = event.id
      chat.setFields({ session_id: event.id, forked_from: undefined })
      // At once: a crash before the next save would lose all that the session has done.
      inBackground('Saving a chat', chat.file.save())
      break
    case 'steered': {
      const message = chat.stored.data.queue.find(({ id }) => id === event.promptId)
      if (!message || !turn?.steering.delete(message.id)) break
      turn.closeReply()
      addMessage(chat, message)
      turn.reopenReply(message)
      inBackground('Saving a chat', saveAndDequeue(chat))
      break
    }
    case 'tool-start': {
      const { id, parentId, name, input } = event
      chat.running.set(id, { id, parentId, name, input })
      chat.toolChanged(id)
      break
    }
    case 'tool-end': {
      const tool = chat.running.get(event.id)
      if (!tool) return
      chat.running.delete(event.id)
      const { output, subagent } = event
      const stop = event.isError ? chat.ruleStops.get(event.useId ?? event.id) : undefined
      const isError = event.isError && stop !== 'held'
      chat.sidecar.addStep({
        ...tool,
        output,
        isError,
        stop,
        subagent,
        ...(tool.parentId ? {} : turn?.countTool(isError, stop)),
      })
      if (isError || stop) chat.changed()
      else chat.toolChanged(event.id)
      break
    }
    case 'subagent-text':
      chat.sidecar.addStep({ parentId: event.parentId, text: event.text })
      break
    case 'todos':
      chat.stored.saveOrHold({ todos: event.todos })
      break
    case 'compacted':
      if (turn) turn.record.compacted = true
      break
    case 'planning':
      chat.permissions.enterPlanMode()
      break
    case 'activity':
      if (turn) turn.activity = event.text
      chat.changed()
      break
    default:
  }
  turn?.fold(event)
}
