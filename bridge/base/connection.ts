import { createBirpc } from 'birpc'
import { z } from 'zod'
import type { AppEvents } from '#core/protocol/app-calls'
import type { Call, ResultOf } from '#core/protocol/call'
import { decodeFrame, encodeFrame } from '#core/protocol/wire'
import { plainIssue } from '#core/text/plain-issue'

/** One connected browser tab or subcommand. */
export interface Connection {
  emit<Name extends keyof AppEvents>(name: Name, payload: AppEvents[Name]): void
  /** Aborts when the other side goes away. */
  closed: AbortSignal
  /** The browser's pairing; absent on the local socket. */
  pairingId?: string
}

export type Handlers<Calls extends Record<string, Call>> = {
  [Name in keyof Calls]: (
    params: z.output<Calls[Name]['params']>,
    connection: Connection,
  ) => ResultOf<Calls[Name]> | Promise<ResultOf<Calls[Name]>>
}

/** Runs one call by name, after checking its parameters. */
export type Dispatch = (name: string, params: unknown, connection: Connection) => unknown

export function dispatcher<Calls extends Record<string, Call>>(
  calls: Calls,
  handlers: Partial<Handlers<Calls>>,
): Dispatch {
  return (name, params, connection) => {
    const call = Object.hasOwn(calls, name) ? calls[name] : undefined
    const handler = call && handlers[name as keyof Calls]
    if (!call || !handler) throw new Error(`The bridge has no call named ${name.slice(0, 80)}.`)
    const parsed = call.params.safeParse(params)
    if (!parsed.success) throw new Error(refusalOf(name, parsed.error))
    return handler(parsed.data as z.output<Calls[keyof Calls]['params']>, connection)
  }
}

/** A value that is too long or empty was typed by a person, who is told so. Any other fault is a program's. */
function refusalOf(call: string, error: z.ZodError): string {
  const [issue] = error.issues
  const field = issue?.path.findLast((part) => typeof part === 'string')
  return field && (issue?.code === 'too_small' || issue?.code === 'too_big')
    ? `The ${field} ${plainIssue(issue)}.`
    : `${call} was called wrongly.\n${z.prettifyError(error)}`
}

const RequestFrame = z.object({
  t: z.literal('q'),
  i: z.string().optional(),
  m: z.string(),
  a: z.array(z.unknown()),
})

interface Channel {
  send(text: string): void
  closed: AbortSignal
  pairingId?: string
}

/** Serves calls over a channel of text frames. `receive` throws on a frame that is not a call. */
export function serve(dispatch: Dispatch, channel: Channel) {
  let deliver: (frame: object) => void = () => {}
  const rpc = createBirpc<{ event(name: string, payload: unknown): void }>(
    {},
    {
      post: (text: string) => channel.send(text),
      on: (listener) => (deliver = listener),
      serialize: encodeFrame,
      // birpc's own lookup would answer inherited names such as `toString`.
      resolver: (name) => (params: unknown) => dispatch(name, params, connection),
    },
  )
  const connection: Connection = {
    emit: (name, payload) => void rpc.$callEvent('event', name, payload),
    closed: channel.closed,
    pairingId: channel.pairingId,
  }
  return { connection, receive: (text: string) => deliver(RequestFrame.parse(decodeFrame(text))) }
}
