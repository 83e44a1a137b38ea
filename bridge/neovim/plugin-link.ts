import type { Socket } from 'node:net'
import { PassThrough } from 'node:stream'
import { setTimeout as after } from 'node:timers/promises'
import { NeovimClient } from 'neovim/lib/api/client.js'
import type { Logger } from 'neovim/lib/utils/logger.js'
import { z } from 'zod'
import { PluginMessage } from '#core/protocol/neovim-calls'
import { watchBacklog } from '../base/backlog'
import { CheckedTransport } from './checked-transport'

const Reply = z.object({ id: z.number(), result: z.unknown().optional(), error: z.string().optional() })
const serve = "require('vibing.link').serve(...)"
const toolPatienceMs = 20_000

// The package's own logger would silence the bridge's console.
const ignore = () => {}
const silent = {
  level: 'error',
  info: ignore,
  warn: ignore,
  error: ignore,
  debug: ignore,
} as unknown as Logger

/** Neovim's JSON reader refuses half a character. */
const wholeCharacters = (_key: string, value: unknown) =>
  typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\ufffd') : value

/**
 * The socket to one Neovim. Both sides send only notifications: neither can block the other,
 * and edits, patches and replies keep their order.
 */
export class PluginLink {
  readonly closed: AbortSignal
  readonly #nvim
  readonly #waiting = new Map<number, (reply: z.infer<typeof Reply>) => void>()
  readonly #backlog = watchBacklog()
  #lastId = 0

  constructor(
    private readonly socket: Socket,
    receive: (message: z.infer<typeof PluginMessage>) => void,
  ) {
    // It only ends, so that a socket that breaks takes no unread message with it.
    const reader = socket.pipe(new PassThrough())
    const transport = new CheckedTransport().once('broken', () => socket.destroy())
    this.#nvim = new NeovimClient({ transport, logger: silent })
    this.#nvim.attach({ reader, writer: socket })
    this.#nvim.on('notification', (kind: string, [json]: unknown[]) => {
      try {
        const message: unknown = JSON.parse(String(json))
        if (kind === 'reply') this.#settle(Reply.parse(message))
        else receive(PluginMessage.parse(message))
      } catch {
        socket.destroy()
      }
    })
    const closing = new AbortController()
    this.closed = closing.signal
    // Only after the last message has been read.
    reader.once('close', () => {
      for (const id of this.#waiting.keys()) this.#settle({ id, error: 'Neovim was closed.' })
      closing.abort()
    })
    if (socket.closed) reader.end()
    else socket.once('close', () => reader.end())
  }

  /** Calls a Lua function, such as `ui.notify` for `require('vibing.ui').notify`. */
  tell(name: string, ...args: unknown[]): void {
    this.#send({ name, args })
  }

  /** The same, with its result, for as long as that takes. */
  ask<Result = void>(name: string, ...args: unknown[]): Promise<Result> {
    return this.#request({ name, args })
  }

  /** For a tool: its edits count as the agent's, and it does not wait for ever on a busy editor. */
  async useTool<Result = unknown>(name: string, ...args: unknown[]): Promise<Result> {
    const deadline = (Date.now() + toolPatienceMs) / 1000
    const run = async () => {
      for (let tries = 0; (await this.#nvim.mode).blocking; tries++) {
        if (tries === 50) throw new Error('Neovim is waiting for the user to press a key. Try again later.')
        await after(100)
      }
      return this.#request<Result>({ name: `tools.${name}`, args, deadline })
    }
    const answered = new AbortController()
    const giveUp = after(toolPatienceMs, undefined, { signal: answered.signal }).then(() =>
      Promise.reject(new Error('Neovim did not answer in time.')),
    )
    return Promise.race([run(), giveUp]).finally(() => answered.abort())
  }

  #request<Result>(message: object): Promise<Result> {
    if (this.closed.aborted) return Promise.reject(new Error('Neovim was closed.'))
    const id = ++this.#lastId
    this.#send({ ...message, id })
    return new Promise((resolve, reject) =>
      this.#waiting.set(id, ({ result, error }) =>
        error === undefined ? resolve(result as Result) : reject(new Error(error)),
      ),
    )
  }

  #send(message: object): void {
    if (this.socket.destroyed) return
    const json = JSON.stringify(message, wholeCharacters)
    if (this.#backlog(this.socket.writableLength, json) === 'stalled') this.socket.destroy()
    else this.#nvim.notify('nvim_exec_lua', [serve, [json]])
  }

  #settle(reply: z.infer<typeof Reply>): void {
    this.#waiting.get(reply.id)?.(reply)
    this.#waiting.delete(reply.id)
  }
}
