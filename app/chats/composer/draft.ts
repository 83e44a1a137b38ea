import { createEffect, createMemo, createSignal, on, onCleanup } from 'solid-js'
import { endsDraft, readDraft } from '#core/chat/edits'
import { trimBlankLines } from '#core/chat/escape'
import type { SendResult } from '#core/protocol/chat-calls'
import { Disconnected } from '../../link/link'
import { toastError } from '../../ui/toast'
import type { OpenChat } from '../open-chat'
import { createUnsavedDraft, type Unsaved } from './unsaved-draft'

const sendEditAfterMs = 200

export type Draft = ReturnType<typeof createDraft>

/** The message box's text, kept in step with the chat's unsent section, which other views edit too. */
export function createDraft(chat: OpenChat) {
  const unsaved = createUnsavedDraft(chat.id)
  const stored = unsaved.read()
  const [text, setText] = createSignal(stored?.text ?? '')
  let { bases, sending }: Omit<Unsaved, 'text'> = stored ?? { bases: [''], sending: [] }
  const sendsOpen = new Set<Promise<unknown>>()
  let callsOpen = 0
  let caughtUp = false
  let timer: number | undefined

  const base = () => bases.at(-1) ?? ''
  const isEdited = () => trimBlankLines(text()) !== base()
  const remote = createMemo(() => {
    const document = chat.document()
    return document ? readDraft(document).text : ''
  })

  const isSettled = () => !isEdited() && bases.length === 1 && sending.length === 0
  const keep = () => unsaved.write(isSettled() ? undefined : { text: text(), bases, sending })

  function adoptRemote(): void {
    if (callsOpen > 0 || !isSettled()) return keep()
    if (remote() !== base()) setText(remote())
    bases = [remote()]
    keep()
  }

  /** Runs a call that moves the bridge's draft to `next`. */
  async function move<Result>(next: string, call: (from: string) => Promise<Result>): Promise<Result> {
    const from = base()
    bases = [...bases, next]
    callsOpen++
    keep()
    try {
      const result = await call(from)
      if (callsOpen === 1) bases = [base()]
      return result
    } finally {
      callsOpen--
    }
  }

  async function flush(): Promise<void> {
    clearTimeout(timer)
    timer = undefined
    // Waits for sends in flight. Until the bridge takes them out of its draft, new text would be merged into them.
    while (sendsOpen.size > 0) await Promise.allSettled(sendsOpen)
    if (!caughtUp || !chat.isLive()) return
    const next = trimBlankLines(text())
    try {
      if (isEdited()) await move(next, (from) => chat.call('chat.draft', { base: from, text: next }))
    } catch (error) {
      if (error instanceof Disconnected) return
      toastError(error)
      rebase()
      return keep()
    }
    adoptRemote()
  }

  /** After calls that got no answer, finds which of the drafts that were sent the bridge really has. */
  function rebase(): void {
    const seen = bases.includes(remote()) ? remote() : bases.findLast((sent) => endsDraft(remote(), sent))
    bases = [seen ?? bases[0] ?? '']
  }

  function settle(message: Unsaved['sending'][number], hasArrived: boolean): void {
    if (!sending.includes(message)) return
    sending = sending.filter((other) => other !== message)
    if (!hasArrived) setText([message.text, text()].filter(Boolean).join('\n\n'))
  }

  const hasArrived = ({ messageId }: { messageId: string }) => chat.call('chat.received', { messageId })

  async function catchUp(): Promise<void> {
    for (const message of sending.toReversed()) {
      const arrived = await hasArrived(message)
      settle(message, arrived)
      if (arrived) bases = ['']
    }
    rebase()
    caughtUp = true
    await flush()
  }

  async function deliver(options: { steer?: boolean; choice?: string }): Promise<SendResult> {
    const message = { messageId: crypto.randomUUID(), text: text() }
    sending = [...sending, message]
    setText('')
    try {
      const result = await move('', (from) => chat.call('chat.send', { ...message, ...options, base: from }))
      settle(message, !result.confirm)
      if (result.confirm) bases = [remote()]
      return result
    } catch (error) {
      // Whether it arrived is asked once the bridge is back.
      if (error instanceof Disconnected) return {}
      settle(message, await hasArrived(message))
      rebase()
      throw error
    }
  }

  createEffect(
    on(chat.isLive, (live) => {
      caughtUp = false
      if (live) catchUp().catch(() => {})
    }),
  )
  createEffect(on(remote, () => (caughtUp || !chat.isLive()) && adoptRemote()))
  onCleanup(() => void flush())
  // While offline, tabs share their typing through storage. Otherwise each would later send its own copy of it.
  unsaved.onChangeInOtherTab(() => {
    if (caughtUp) return
    const other = unsaved.read() ?? { text: remote(), bases: [remote()], sending: [] }
    setText(other.text)
    bases = other.bases
    sending = other.sending
  })

  return {
    text,
    flush,

    edit(next: string): void {
      // The first key goes out at once: it is what warms the agent.
      const delay = text() === '' ? 0 : sendEditAfterMs
      setText(next)
      keep()
      timer ??= window.setTimeout(() => void flush(), delay)
    },

    /** The box empties at once. If the message does not go out, its text comes back. */
    async send(options: { steer?: boolean; choice?: string }): Promise<SendResult> {
      if (!chat.isLive()) throw new Disconnected()
      const sent = deliver(options)
      sendsOpen.add(sent)
      return sent.finally(() => {
        sendsOpen.delete(sent)
        void flush()
      })
    },
  }
}
