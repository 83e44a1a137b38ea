import { randomUUID } from 'node:crypto'
import { approvalOption } from '#core/chat/asks/ask-block'
import type { ApprovalAction, Ask } from '#core/chat/asks/asks'
import { safeguardOnCall, scopeCovers } from '#core/permissions/patterns'
import type { Chat } from '../../chats/chat'
import { addMessage } from '../../chats/messages'
import { permissionsBeyond } from './authority'
import { amendWatch, watchOf } from './watches'
import { describeAsk } from '#core/chat/asks/describe-ask'
import type { OrchestrationNeeds } from './needs'
import { orchestrationOf } from './stored'

/** Whether the caller may answer a chat's approvals: it made that chat, or that chat is working on its request. */
function answersFor(caller: Chat, { stored, turn }: Chat): boolean {
  const { madeBy, orchestrators } = orchestrationOf(stored).data
  if (madeBy !== undefined) return madeBy === caller.id
  const message = turn?.message
  return (
    orchestrators?.includes(caller.id) === true &&
    message?.kind === 'Request' &&
    message.from === caller.shownPath
  )
}

function whyNotAnswer(
  { settings }: OrchestrationNeeds,
  caller: Chat,
  worker: Chat,
  ask: Ask,
): string | undefined {
  if (ask.kind !== 'approval') return `Only the user can answer a ${ask.kind}.`
  if (settings.get('agent.orchestration.delegated_approval') === false)
    return 'Only the user can answer it: agent.orchestration.delegated_approval is off.'
  if (!answersFor(caller, worker))
    return 'Only the user can answer it: this chat did not make that one, or ask for this work.'
  return undefined
}

/** Why the caller cannot allow what a worker asks. Undefined if it can. */
function whyNotAllow(needs: OrchestrationNeeds, caller: Chat, worker: Chat, ask: Ask): string | undefined {
  const { gate, settings } = needs
  const refusal = whyNotAnswer(needs, caller, worker, ask)
  if (refusal) return refusal
  const only = (why: string) => `Only the user can allow it: ${why}`
  const use = worker.asks.delegableUse(ask.id)
  if (!use) return only('it is not a call that a permission list could allow.')
  if ([caller, worker].some(({ permissions }) => permissions.current.mode === 'plan'))
    return only('plan mode changes nothing.')
  const wider = permissionsBeyond(needs, caller, worker)
  if (wider.length > 0) return only(`that chat may do more than this one (it ${wider.join(', ')}).`)

  const place = gate.placeOf(worker, use)
  const [safeguard] = use.calls.flatMap((call) => safeguardOnCall(call, place) ?? [])
  if (safeguard) return only(safeguard)
  const own = gate.judge(caller, { ...use, cwd: place.cwd })
  if (own.action === 'deny') return only(`this chat could not do it itself. ${own.reason}`)
  if (settings.get('agent.orchestration.delegated_approval') === true) return undefined

  const isOwnRight = own.action === 'allow' && caller.permissions.current.mode !== 'auto'
  const lent = isOwnRight ? [] : (orchestrationOf(worker.stored).data.lentScope ?? [])
  const scope = worker.permissions.delegatedScope.filter((entry) => !lent.includes(entry))
  if (use.calls.every((call) => scopeCovers(scope, call, place))) return undefined
  return only(`it is outside that chat's delegated_scope (${scope.join(', ') || 'empty'}).`)
}

/** What a notice tells a chat that it can do about its worker's ask. */
export function adviceOn(needs: OrchestrationNeeds, caller: Chat, worker: Chat, ask: Ask): string {
  // A chat's own permissions are known in full only once it has had a turn since it was opened.
  const isKnown = needs.gate.inheritedBy(caller) !== undefined
  const refusal = (isKnown ? whyNotAllow : whyNotAnswer)(needs, caller, worker, ask)
  return (
    refusal ?? `You may answer it with nvim_chat_answer_approval${isKnown ? '' : ', unless that refuses'}.`
  )
}

/** Answers the approval that a worker has waited on longest. Gives what was answered. */
export function answerApproval(
  needs: OrchestrationNeeds,
  caller: Chat,
  worker: Chat,
  action: ApprovalAction,
): string {
  const [ask] = worker.asks.all
  if (!ask)
    throw new Error(`${worker.shownPath} is not waiting for an approval. Its status is ${worker.status}.`)
  const refusal = (action.startsWith('allow') ? whyNotAllow : whyNotAnswer)(needs, caller, worker, ask)
  if (refusal) throw new Error(`${refusal} It waits in the user's inbox.`)
  if (!worker.asks.delegableUse(ask.id) && !worker.turn) throw new Error('The turn that asked this is over.')

  const told = watchOf(caller.stored, worker.id)?.toldOf
  const isAnother = told !== undefined && told !== ask.id
  amendWatch(caller.stored, worker.id, { toldOf: isAnother ? ask.id : undefined })
  if (isAnother)
    throw new Error(`That was answered meanwhile. It now asks this, so decide again:\n${describeAsk(ask)}`)

  const message = {
    id: randomUUID(),
    kind: 'Request' as const,
    from: caller.shownPath,
    text: approvalOption(action),
    typed: false,
    images: [],
  }
  worker.asks.answer(ask.id, { action, by: `The chat ${caller.shownPath}` })
  worker.turn?.closeReply()
  addMessage(worker, message)
  orchestrationOf(worker.stored).saveOrHold({ lastReceived: message.id })
  worker.turn?.reopenReply(message)
  return describeAsk(ask)
}
