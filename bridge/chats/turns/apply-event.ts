import type { AgentEvent } from '#core/chat/reply/events'
import { factsOf } from '#core/chat/reply/tool-facts'
import { messageOf } from '#core/text/message-of'
import { inBackground } from '../../base/log'
import type { Chat } from '../chat'
import { addMessage, saveAndDequeue } from '../messages'

const printedLength = 2000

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
      chat.running.set(id, { id, parentId, name, input, startedAt: Date.now() })
      chat.toolChanged(id)
      break
    }
    case 'tool-output': {
      const tool = chat.running.get(event.id)
      if (!tool) return
      tool.printed = ((tool.printed ?? '') + event.text).slice(-printedLength)
      return chat.progressed()
    }
    case 'tool-end':
      return endTool(chat, event)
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

type ToolEnd = AgentEvent & { type: 'tool-end' }

/** The output names each copy, for a view that shows no images. */
function withImagesKept({ sidecar }: Chat, event: ToolEnd): ToolEnd {
  if (!event.images?.length) return { ...event, images: undefined }
  const [images, lines]: [string[], string[]] = [[], []]
  for (const dataUrl of event.images) {
    try {
      const name = sidecar.addImage(dataUrl)
      images.push(name)
      lines.push(sidecar.imagePath(name))
    } catch (error) {
      lines.push(`An image was not kept. ${messageOf(error)}`)
    }
  }
  return { ...event, images, output: [event.output, ...lines].filter(Boolean).join('\n') }
}

function endTool(chat: Chat, given: ToolEnd): void {
  const running = chat.running.get(given.id)
  if (!running) return
  const event = withImagesKept(chat, given)
  chat.running.delete(event.id)
  const { startedAt, steps, printed: _printed, ...tool } = running
  const { type: _type, id, useId = id, ...told } = event
  const { denial = told.denial, allowedAt = 0 } = chat.verdicts.get(useId) ?? {}
  const stop = told.isError ? chat.ruleStops.get(useId) : undefined
  const outcome = {
    ...told,
    stop,
    isError: told.isError && stop !== 'held',
    denial: told.isError && !stop ? denial : undefined,
  }
  const facts = { ...factsOf(tool, outcome, Date.now() - Math.max(startedAt, allowedAt)), steps }
  const place = tool.parentId ? undefined : chat.turn?.countTool(id, outcome, facts)
  chat.sidecar.addStep({ ...tool, ...outcome, ...place })

  const parent = tool.parentId && (chat.running.get(tool.parentId) ?? chat.turn?.toolFacts.get(tool.parentId))
  if (parent) parent.steps = (parent.steps ?? 0) + 1
  if (told.isError) chat.changed()
  else chat.toolChanged(id)
  if (parent || Object.values(facts).some(Boolean)) chat.progressed()
  chat.turn?.fold({ ...event, denial: stop === 'refused' ? told.output : outcome.denial })
}
