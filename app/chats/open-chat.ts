import { ChangeSet } from '@codemirror/state'
import { batch, createEffect, createSignal, on, onCleanup, untrack } from 'solid-js'
import { createStore, reconcile } from 'solid-js/store'
import { ChatDocument } from '#core/chat/document'
import type { AppCalls } from '#core/protocol/app-calls'
import type { ParamsOf, ResultOf } from '#core/protocol/call'
import type { ChatState, TurnRecord } from '#core/protocol/chat-calls'
import { messageOf } from '#core/text/message-of'
import { Disconnected } from '../link/link'
import { createQuery, type Question } from '../link/query'
import { useServices } from '../services'
import { Rows, type Row } from './rows'

type ChatCall = Extract<keyof AppCalls, `chat.${string}`>
type ChatParams<Name extends ChatCall> = Omit<ParamsOf<AppCalls[Name]>, 'id'>

const burstMs = 16
const ownZone = new Intl.DateTimeFormat().resolvedOptions().timeZone

export type OpenChat = ReturnType<typeof createOpenChat>

/** One chat as this tab sees it: live from the bridge, or the saved copy while there is none. */
export function createOpenChat(id: string) {
  const { link, chats, projects } = useServices()
  const [document, setDocument] = createSignal<ChatDocument>()
  const [rows, setRows] = createSignal<Row[]>([])
  const [isLive, setLive] = createSignal(false)
  const [problem, setProblem] = createSignal<string>()
  const [known, setKnown] = createStore<{ state?: ChatState; turns: Record<string, TurnRecord> }>({
    turns: {},
  })
  const rowKeeper = new Rows()
  let undrawn: ChangeSet | undefined
  let drawnAt = 0
  let opening: Promise<unknown> | undefined

  function show(next: ChatDocument, changes?: ChangeSet): void {
    undrawn = undefined
    drawnAt = performance.now()
    batch(() => {
      setDocument(next)
      setRows(untrack(() => rowKeeper.update(next, changes)))
    })
  }

  /** Drawing reads the whole reply again, so edits that come in a burst are drawn together. */
  function showSoon(next: ChatDocument, changes: ChangeSet): void {
    const wait = drawnAt + burstMs - performance.now()
    if (!undrawn && wait <= 0) return show(next, changes)
    if (!undrawn) setTimeout(() => undrawn && show(document() ?? next, undrawn), wait)
    undrawn = undrawn?.compose(changes) ?? changes
    setDocument(next)
  }

  link.on('chat.snapshot', (snapshot) => {
    if (snapshot.id !== id) return
    batch(() => {
      setKnown(
        reconcile({
          state: snapshot.state,
          turns: Object.fromEntries(snapshot.turns.map((turn) => [turn.key, turn])),
        }),
      )
      show(ChatDocument.from(snapshot.text))
      setProblem()
      setLive(true)
    })
  })
  link.on('chat.patch', (patch) => {
    const current = document()
    if (patch.id !== id || !current || !isLive()) return
    const changes = ChangeSet.fromJSON(patch.changes)
    showSoon(current.apply(changes), changes)
  })
  link.on('chat.state', (state) => state.id === id && isLive() && setKnown('state', reconcile(state)))
  link.on(
    'chat.turn',
    ({ id: chatId, turn }) => chatId === id && setKnown('turns', turn.key, reconcile(turn)),
  )

  async function showSavedCopy(): Promise<void> {
    const text = document() ? undefined : await chats.savedText(id)
    if (text !== undefined && !document()) show(ChatDocument.from(text))
  }

  createEffect(
    on([projects.exchanged, link.state], ([connected, state]) => {
      setLive(false)
      if (connected) {
        opening = link
          .call('chat.watch', { id })
          .catch((error: unknown) => error instanceof Disconnected || setProblem(messageOf(error)))
      } else if (state !== 'online' && state !== 'connecting') void showSavedCopy()
    }),
  )
  onCleanup(() => void link.call('chat.leave', { id }).catch(() => {}))

  const call = <Name extends ChatCall>(
    name: Name,
    params: ChatParams<Name>,
  ): Promise<ResultOf<AppCalls[Name]>> => link.call(name, { ...params, id } as ParamsOf<AppCalls[Name]>)

  return {
    id,
    document,
    rows,
    hasEarlierRows: () => rows().length > 0 && rowKeeper.hasEarlier,
    /** Puts rows in front: those of that many characters, or of some screens. */
    readEarlierRows: (length?: number) => untrack(() => setRows(rowKeeper.readEarlier(document()!, length))),
    isLive,
    /** Settles once the bridge has sent the chat, or cannot. */
    opened: () => opening,
    problem,
    state: () => (isLive() ? known.state : undefined),
    /** Unset if it is the browser's own, as it mostly is. */
    timeZone: () => (known.state?.timeZone === ownZone ? undefined : known.state?.timeZone),
    turn: (key = '') => (known.state?.openRecord?.key === key ? known.state.openRecord : known.turns[key]),
    isResponding: () => isLive() && !['idle', 'error'].includes(known.state?.status ?? 'idle'),
    call,
    command: (name: string, argument = '') => call('chat.command', { name, argument }),
    /** A call whose answer is shown. It is made while the chat is live. */
    query: <Name extends ChatCall>(name: Name, question: Question<ChatParams<Name>>) =>
      createQuery(
        () => isLive() && question(),
        (params) => call(name, params),
      ),
  }
}
