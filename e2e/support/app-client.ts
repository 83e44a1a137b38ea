import { EventEmitter, once } from 'node:events'
import { createBirpc } from 'birpc'
import { WebSocket } from 'ws'
import { decodeFrame, encodeFrame, joiningPieces } from '../../core/protocol/wire'

/** Speaks to the bridge as the app does, for tests that need no page. */
export class AppClient extends EventEmitter {
  token = ''
  /** The project that the pairing link named. */
  projectId = ''
  socket!: WebSocket
  call!: (name: string, params?: object) => Promise<any>
  #origin = ''

  static async pair(link: string): Promise<AppClient> {
    const client = new AppClient().setMaxListeners(0)
    const { origin, hash } = new URL(link)
    const fragment = new URLSearchParams(hash.slice(1))
    client.#origin = origin
    client.projectId = fragment.get('project') ?? ''
    await client.#connect({ code: fragment.get('pair'), label: 'Test' })
    return client
  }

  reconnect(): Promise<void> {
    this.socket.terminate()
    return this.#connect({ token: this.token })
  }

  async #connect(greeting: object): Promise<void> {
    const socket = (this.socket = new WebSocket(this.#origin.replace('http', 'ws'), { origin: this.#origin }))
    await once(socket, 'open')
    socket.send(JSON.stringify(greeting))
    const [welcome] = await once(socket, 'message')
    this.token = JSON.parse(String(welcome)).token ?? this.token
    const rpc = createBirpc<any>(
      { event: (name: string, payload: unknown) => this.emit(name, payload) },
      {
        post: (frame) => socket.send(frame),
        on(listener) {
          const take = joiningPieces(listener)
          socket.on('message', (data: Buffer) => take(data.toString()))
        },
        serialize: encodeFrame,
        deserialize: decodeFrame,
        timeout: -1,
      },
    )
    socket.on('error', () => {}).once('close', () => rpc.$close(new Error('Disconnected')))
    this.call = (name, params = {}) => rpc.$call(name, params)
  }
}

/** Sends frames on a new socket and gives the code that it is closed with. */
export async function closeCodeAfter(origin: string, ...frames: string[]): Promise<number> {
  const socket = new WebSocket(origin.replace('http', 'ws'), { origin }).on('error', () => {})
  await once(socket, 'open')
  for (const frame of frames) socket.send(frame)
  return (await once(socket, 'close'))[0]
}
