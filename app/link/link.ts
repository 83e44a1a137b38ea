import { createBirpc, type BirpcReturn } from 'birpc'
import { createEffect, createSignal, on, onCleanup } from 'solid-js'
import type { AppCalls, AppEvents } from '#core/protocol/app-calls'
import type { Caller, ParamsOf } from '#core/protocol/call'
import { limits, refuseOver } from '#core/protocol/limits'
import { build } from '#core/protocol/version'
import { closeCodes, decodeFrame, encodeFrame, joiningPieces, type Welcome } from '#core/protocol/wire'
import type { Credentials } from './credentials'
import { createQuery, type Question } from './query'

export type LinkState = 'connecting' | 'online' | 'offline' | 'unpaired' | 'mismatch'
export type Link = ReturnType<typeof createLink>

/** The call may or may not have reached the bridge. The link never repeats one by itself. */
export class Disconnected extends Error {
  constructor(readonly isOver = () => false) {
    super('The bridge is not connected. Start it with: vibeward')
  }
}

type Rpc = BirpcReturn<Record<string, (params: unknown) => never>, object>

export function createLink(credentials: Credentials) {
  const [state, setState] = createSignal<LinkState>('connecting')
  const [bridgeBuild, setBridgeBuild] = createSignal<string>()
  const online = () => state() === 'online'
  const events = new EventTarget()
  let socket: WebSocket | undefined
  let rpc: Rpc | undefined
  let failures = 0
  let retry: number | undefined

  function connect(): void {
    if (socket) return
    clearTimeout(retry)
    const greeting = credentials.greeting()
    if (!greeting) return void setState('unpaired')
    if (state() === 'unpaired') setState('connecting')
    const opened = (socket = new WebSocket(`ws://${location.host}/link`))
    opened.addEventListener('open', () => opened.send(JSON.stringify(greeting)))
    opened.addEventListener('message', ({ data }) => onWelcome(opened, String(data)), { once: true })
    opened.addEventListener('close', ({ code }) => {
      rpc?.$close(new Disconnected(online))
      socket = rpc = undefined
      if (code === closeCodes.unpaired) {
        credentials.refused(greeting)
        return connect()
      }
      setState('offline')
      retry = window.setTimeout(connect, Math.min(100 * 2 ** failures++, 2000))
    })
  }

  function onWelcome(opened: WebSocket, text: string): void {
    const welcome = JSON.parse(text) as Welcome
    credentials.accepted(welcome.token)
    failures = 0
    setBridgeBuild(welcome.build)
    if (welcome.build !== build) return void setState('mismatch')
    rpc = createBirpc(
      { event: (name: string, detail: unknown) => events.dispatchEvent(new CustomEvent(name, { detail })) },
      {
        post(frame: string) {
          // The bridge would hang up, and whatever sent this would send it again on reconnecting.
          if (frame.length > limits.frameBytes / 3)
            refuseOver(limits.frameBytes, new Blob([frame]).size, 'This text')
          opened.send(frame)
        },
        on(listener) {
          const take = joiningPieces(listener)
          opened.addEventListener('message', ({ data }) => take(String(data)))
        },
        serialize: encodeFrame,
        deserialize: decodeFrame,
        // A summary or an import may take minutes; a dead bridge closes the socket.
        timeout: -1,
      },
    )
    setState('online')
  }

  for (const sign of ['online', 'focus', 'storage']) window.addEventListener(sign, connect)
  connect()

  const call: Caller<AppCalls> = (name, params) =>
    rpc ? rpc.$call<string>(name, params) : Promise.reject(new Disconnected(online))

  return {
    state,
    bridgeBuild,
    call,
    connect,
    online,

    /** A call whose answer is shown. It is made while connected, and again after each reconnection. */
    query: <Name extends keyof AppCalls>(
      name: Name,
      question: Question<ParamsOf<AppCalls[Name]>>,
      pauseMs?: number,
    ) =>
      createQuery(
        () => online() && question(),
        (params) => call(name, params),
        pauseMs,
      ),

    /** Listens for as long as the calling component lives. */
    on<Name extends keyof AppEvents>(name: Name, listener: (payload: AppEvents[Name]) => void): void {
      const forward = (event: Event) => listener((event as CustomEvent<AppEvents[Name]>).detail)
      events.addEventListener(name, forward)
      onCleanup(() => events.removeEventListener(name, forward))
    },

    /** Runs now if connected, and again after each reconnection: the place to catch up. */
    onConnected(catchUp: () => void): void {
      createEffect(on(state, (now) => now === 'online' && catchUp()))
    },
  }
}
