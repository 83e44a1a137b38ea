import { createHash, randomBytes, randomUUID, timingSafeEqual } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { join } from 'node:path'
import { z } from 'zod'
import type { pairingCalls } from '#core/protocol/settings-calls'
import { StoredFile } from '../base/stored-file'
import type { Handlers } from '../base/connection'

const codeLifeMs = 10 * 60_000
const Stored = z.array(
  z.object({ id: z.string(), label: z.string(), pairedAt: z.number(), tokenDigest: z.hex().length(64) }),
)

const secret = () => randomBytes(32).toString('base64url')
const digest = (text: string) => createHash('sha256').update(text).digest()

/** Which browsers may connect. Only digests of their tokens are stored. */
export class Pairings extends EventEmitter<{ revoked: [id: string] }> {
  readonly #file: StoredFile<z.infer<typeof Stored>>
  #codes: { digest: Buffer; expiresAt: number; isExposed: boolean }[] = []

  constructor(dataFolder: string) {
    super()
    this.setMaxListeners(0)
    this.#file = new StoredFile(join(dataFolder, 'pairings.json'), 1, Stored, [])
  }

  get count(): number {
    return this.#file.data.length
  }

  /**
   * A single-use code in the fragment, which browsers send to no server.
   * `isExposed`: it goes to a browser as an argument, which every user of the machine can read.
   */
  link(origin: string, route: string, projectId: string | undefined, isExposed: boolean): string {
    const code = secret()
    const expiresAt = Date.now() + codeLifeMs
    this.#codes = [...this.#liveCodes(), { digest: digest(code), expiresAt, isExposed }]
    return `${origin}${route}#pair=${code}${projectId ? `&project=${projectId}` : ''}`
  }

  trade(code: string, label: string, isOtherUser: () => boolean): { id: string; token: string } | undefined {
    const match = this.#liveCodes().find((live) => timingSafeEqual(live.digest, digest(code)))
    if (!match || (match.isExposed && isOtherUser())) return undefined
    this.#spend(code)
    const id = randomUUID()
    const token = secret()
    const tokenDigest = digest(token).toString('hex')
    this.#file.write([...this.#file.data, { id, label, pairedAt: Date.now(), tokenDigest }])
    return { id, token }
  }

  identify(token: string): string | undefined {
    const given = digest(token)
    return this.#file.data.find(({ tokenDigest }) => timingSafeEqual(Buffer.from(tokenDigest, 'hex'), given))
      ?.id
  }

  handlers(): Handlers<typeof pairingCalls> {
    return {
      'pairings.list': (_, { pairingId }) =>
        this.#file.data.map(({ id, label, pairedAt }) => ({
          id,
          label,
          pairedAt,
          current: id === pairingId,
        })),
      'pairings.spend': ({ code }) => this.#spend(code),
      'pairings.revoke': ({ id }) => {
        this.#file.write(this.#file.data.filter((pairing) => pairing.id !== id))
        this.emit('revoked', id)
      },
    }
  }

  #spend(code: string): void {
    this.#codes = this.#codes.filter((live) => !timingSafeEqual(live.digest, digest(code)))
  }

  #liveCodes() {
    return this.#codes.filter(({ expiresAt }) => expiresAt > Date.now())
  }
}
