import { join } from 'node:path'
import { z } from 'zod'
import { StoredFile } from '../../base/stored-file'
import type { Chat } from '../../chats/chat'

const Limits = z.array(z.object({ projectId: z.string(), agent: z.string(), resetsAt: z.number() }))
type Limit = z.infer<typeof Limits>[number]

const isOf = (chat: Chat) => (limit: Limit) =>
  limit.projectId === chat.projectId && limit.agent === chat.backend.id

/** When each usage limit ends. Kept by project, since each may sign its agents in to another account. */
export class UsageLimits {
  readonly #file: StoredFile<Limit[]>

  constructor(
    dataFolder: string,
    private readonly changed: () => void,
  ) {
    this.#file = new StoredFile(join(dataFolder, 'usage-limits.json'), 1, Limits, [])
  }

  /** Undefined unless a limit is on record and has yet to end. */
  resetOf(chat: Chat): number | undefined {
    const resetsAt = this.#file.data.find(isOf(chat))?.resetsAt
    return resetsAt !== undefined && resetsAt > Date.now() ? resetsAt : undefined
  }

  record(chat: Chat, resetsAt: number): void {
    this.#replace(isOf(chat), [{ projectId: chat.projectId, agent: chat.backend.id, resetsAt }])
  }

  clear(chat: Chat): void {
    this.#replace(isOf(chat), [])
  }

  clearProject(projectId: string): void {
    this.#replace((limit) => limit.projectId === projectId, [])
  }

  #replace(isOld: (limit: Limit) => boolean, added: Limit[]): void {
    const others = this.#file.data.filter((limit) => !isOld(limit))
    if (others.length === this.#file.data.length && added.length === 0) return
    this.#file.writeOrHold([...others, ...added])
    this.changed()
  }
}
