import { isDeepStrictEqual } from 'node:util'
import type { BridgeStatus } from '#core/protocol/local-calls'
import type {
  AgentSession,
  Backend,
  Catalog,
  Launch,
  SessionHost,
  SettingsReader,
} from '../../agents/backend'
import { inBackground } from '../../base/log'
import type { Chat } from '../chat'

/** A CLI process, and the chat that last used it. */
export interface WarmProcess {
  session: AgentSession
  backend: Backend
  launch: Launch
  chat: Chat
  /** The session's id; until the CLI has given one, a name for the session that it will be. */
  key: string
  lastUsed: number
  /** The wake-ups that the replaced process had scheduled. The CLI may take some over, which shows when a turn ends. */
  formerWakeUps: string[]
  ending?: Promise<void>
}

const reapEveryMs = 5000
/**
 * An idle process whose chat is not in view ends after this long: time enough to look at another chat and come back.
 */
const outOfViewSec = 90

/**
 * The prompts that the CLI has scheduled for itself. None once the chat has moved to another session, so that the
 * process can be ended.
 */
export function wakeUpsOf({ session, backend, chat, key }: WarmProcess): string[] {
  return (backend === chat.backend && key === chat.field('session_id') && session.wakeUps) || []
}

/**
 * A notice about wake-ups that a restart of the CLI has lost. It is given once, when the first turn after that ends.
 */
export function lostWakeUps(warm: WarmProcess): string | undefined {
  const lost = warm.formerWakeUps.splice(0).filter((prompt) => !wakeUpsOf(warm).includes(prompt))
  if (lost.length === 0) return undefined
  return `${warm.backend.name} was restarted with changed instructions or settings, and will not wake itself with ${quotedPrompts(lost)}. Ask it to schedule that again.`
}

export const quotedPrompts = (prompts: string[]) => prompts.map((text) => `"${text.slice(0, 60)}"`).join(', ')

/** The warm CLI processes: one per session, the idle ones capped and reaped. */
export class Sessions {
  readonly #all = new Set<WarmProcess>()
  readonly #catalogs = new Map<string, Catalog>()

  constructor(private readonly settings: SettingsReader) {
    setInterval(() => this.reap(), reapEveryMs).unref()
  }

  get all(): WarmProcess[] {
    return [...this.#all].filter(({ ending }) => !ending)
  }

  of(chat: Chat): WarmProcess | undefined {
    return this.all.find((warm) => warm.chat === chat)
  }

  describe(): BridgeStatus['agents'] {
    return this.all.map(({ chat, backend, session }) => ({
      chat: chat.file.path,
      agent: backend.id,
      pid: session.pid,
      busy: session.busy,
    }))
  }

  /** What the CLI last said it offers in this project. */
  catalogOf(chat: Chat): Catalog | undefined {
    return this.#catalogs.get(`${chat.backend.id} ${chat.projectId}`)
  }

  /** What the chat's agent can be set to. */
  modelsOf(chat: Chat): Catalog['models'] {
    const listed = this.catalogOf(chat)?.models ?? []
    return listed.length > 0 ? listed : chat.backend.usualModels
  }

  forgetCatalogs(projectId: string): void {
    for (const key of this.#catalogs.keys()) if (key.endsWith(` ${projectId}`)) this.#catalogs.delete(key)
  }

  /** The process for a chat's next turn: the one it has if that still fits, else a new one. */
  async acquire(
    chat: Chat,
    launch: Launch,
    makeHost: (warm: () => WarmProcess) => SessionHost,
  ): Promise<WarmProcess> {
    const sessionId = chat.field('session_id')
    const isFork = sessionId !== undefined && chat.file.frontmatter.has('forked_from')
    const key = sessionId !== undefined && !isFork ? sessionId : `${chat.id} after ${sessionId}`
    for (const other of this.all) if (other.chat === chat && other.key !== key) this.#end(other)

    const formerWakeUps: string[] = []
    // Two processes on one session would each lose the other's turns.
    for (let same: WarmProcess | undefined; (same = [...this.#all].find((warm) => warm.key === key));) {
      if (same.chat !== chat && !same.ending && (same.chat.turn || same.session.busy)) {
        throw new Error(
          `${same.chat.shownPath} shares this session and is responding. Wait for it, or stop it.`,
        )
      }
      const fits = same.backend === chat.backend && isDeepStrictEqual(same.launch, launch)
      // An outdated process stays while it has background work, unless the chat has moved to another folder.
      const mayStay = same.session.busy && same.launch.cwd === launch.cwd
      if (!same.ending && (fits || mayStay)) return this.#handTo(chat, same)
      formerWakeUps.push(...same.formerWakeUps, ...wakeUpsOf(same))
      this.#end(same)
      await same.ending
    }

    const { backend } = chat
    const { forkPoint, todos } = chat.stored.data
    const resume = sessionId ? { sessionId, fork: isFork ? { at: forkPoint } : undefined, todos } : undefined
    // The host needs the chat from the start, and the session only once there is one.
    const warm = { backend, launch, chat, key, lastUsed: 0, formerWakeUps } as WarmProcess
    warm.session = backend.start(
      launch,
      resume,
      chat.turnSettings,
      makeHost(() => warm),
    )
    this.#all.add(warm)
    void warm.session.ended.then(() => {
      this.#all.delete(warm)
      warm.chat.holders.delete(warm)
      warm.chat.running.clear()
      warm.chat.changed()
    })
    warm.session.catalog.then(
      (catalog) => {
        this.#catalogs.set(`${backend.id} ${chat.projectId}`, catalog)
        chat.changed()
      },
      // The CLI failed to start, which its turn reports.
      () => {},
    )
    return this.#handTo(chat, warm)
  }

  /** Ends idle processes that are too many or too old. */
  reap(): void {
    const now = performance.now()
    const isBusy = (warm: WarmProcess) =>
      warm.session.busy ||
      warm.chat.turn !== undefined ||
      wakeUpsOf(warm).length + warm.formerWakeUps.length > 0
    for (const warm of this.all.filter(isBusy)) warm.lastUsed = now
    const idle = this.all.filter((warm) => !isBusy(warm)).sort((a, b) => b.lastUsed - a.lastUsed)
    // The process itself is one of its chat's holders, so more than one means that a view shows the chat.
    const inView = idle.find(({ chat }) => chat.holders.size > 1)
    const longest = this.settings.get('agent.warm.idle_sec')
    for (const [rank, warm] of idle.entries()) {
      const isWanted = warm === inView || warm.chat.stored.data.queue.length > 0
      const tooOld = now - warm.lastUsed > (isWanted ? longest : Math.min(longest, outOfViewSec)) * 1000
      if (tooOld || rank >= this.settings.get('agent.warm.max_idle')) this.#end(warm)
    }
  }

  async end(matches: (warm: WarmProcess) => boolean): Promise<void> {
    const chosen = [...this.#all].filter(matches)
    for (const warm of chosen) this.#end(warm)
    await Promise.all(chosen.map(({ session }) => session.ended))
  }

  #handTo(chat: Chat, warm: WarmProcess): WarmProcess {
    warm.chat.holders.delete(warm)
    chat.holders.add(warm)
    return Object.assign(warm, { chat, lastUsed: performance.now() })
  }

  #end(warm: WarmProcess): void {
    warm.ending ??= warm.session.end().finally(() => this.#all.delete(warm))
    inBackground('Ending an agent', warm.ending)
  }
}
