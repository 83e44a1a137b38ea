import { randomUUID } from 'node:crypto'
import { approvalIn, plainQuestionIn } from '#core/chat/asks/ask-block'
import { appendToReply, openReply, readDraft, stampSection, writeAskBlock } from '#core/chat/edits'
import { stampOf } from '#core/chat/time'
import { grantsFor } from '#core/permissions/grants'
import { inBackground } from '../../base/log'
import type { Chat } from '../chat'
import { callShownAs } from '../permissions/approval'
import type { StoredChat } from '../storage/stored-chat'
import { isDue, saveAndDequeue } from '../messages'
import type { ToolGate } from '../permissions/tool-gate'
import type { Turns } from './turns'

/** In a turn, or between one and the queued message that was to follow it. */
export const wasCutShort = ({ data }: StoredChat) => data.turnOpen || data.queue.some(isDue)

/** Puts right what a killed bridge, or vibing.nvim, left open in a chat. */
export function recover(chat: Chat, turns: Turns, gate: ToolGate): void {
  const { file, stored } = chat
  if (wasCutShort(stored)) {
    const reply = openReply(file.document)
    const error = '\n\n**Error:** The bridge stopped during this reply. Send a message to go on.'
    if (reply)
      file.edit([...stampSection(reply, stampOf(new Date())), ...appendToReply(file.document, reply, error)])
    const settle = async () => {
      await saveAndDequeue(chat)
      await turns.returnQueue(chat)
      if (!chat.turn) chat.stored.save({ turnOpen: false, failed: reply !== undefined })
    }
    inBackground('Recovering a chat', chat.inOrder(settle))
  }

  const { block, text } = readDraft(file.document)
  const approval = approvalIn(block)
  if (approval) inBackground('Answering an earlier approval', askAgain(chat, approval, turns, gate))
  else if (block) {
    file.edit(writeAskBlock(file.document, ''))
    chat.editDraft(text, `${plainQuestionIn(block)}\n\n${text}`)
  }
}

/** The turn that asked is over, so the answer starts a new one. Any other turn withdraws the ask. */
async function askAgain(
  chat: Chat,
  { tool, details }: NonNullable<ReturnType<typeof approvalIn>>,
  turns: Turns,
  gate: ToolGate,
) {
  const moot = new AbortController()
  const withdrawIfBusy = () => chat.turn && moot.abort()
  chat.on('state', withdrawIfBusy)
  const shown = Object.entries(details).map(([label, value]) => ({ label, value }))
  const reason = 'This was asked in a turn that has ended. Answering starts a new one.'
  const answer = await chat.asks.ask({ kind: 'approval', tool, details: shown, reason }, moot.signal, {
    isWritten: true,
  })
  chat.off('state', withdrawIfBusy)
  if (!answer) return

  await chat.inOrder(async () => {
    const call = callShownAs(tool, details)
    const name = `${tool}(${shown.map(({ value }) => value).join(', ')})`
    let text = `Try ${name} again.`
    try {
      await turns.prepare(chat)
      const decision = gate.applyAnswer(chat, { calls: [call] }, answer)
      text = decision.allowed ? `I approved ${name}. Try it again.` : `${name}: ${decision.message}`
      if (decision.allowed) chat.permissions.onceGrants = grantsFor(call, gate.placeOf(chat), 'allow')
      await turns.submit(chat, { id: randomUUID(), kind: 'User', text, typed: false, images: [] })
    } catch {
      // The person sees the error when they send the message themselves.
      if (!chat.turn && 'action' in answer && answer.action.startsWith('allow')) chat.editDraft('', text)
    }
  })
}
