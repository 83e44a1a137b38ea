import { createEffect, createMemo, createSignal, on } from 'solid-js'
import { createStore, produce, reconcile, unwrap } from 'solid-js/store'
import { titleOfChat } from '#core/chat/titles'
import { groupBy } from '#core/map/group-by'
import { pacedBy } from '#core/text/in-steps'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { readyForReview } from '#core/worktrees/work'
import { Disconnected } from '../link/link'
import type { StoreParts } from './projects'

const storeAfterMs = 100
const copyAfterMs = 1500
const loadedFirst = 50
const loadOlderAfterMs = 200

/** Every project's chats as the bridge last listed them, and copies of their text to read and search offline. */
export function createChatIndex({ database, link, projects, report }: StoreParts) {
  const [byId, setById] = createStore<Record<string, ChatSummary>>({})
  const [isLoaded, setLoaded] = createSignal(false)
  const copies = [database.chats, database.chatFiles, database.chatTexts]
  const removed = new Set<string>()
  const toCopy = new Set<string>()
  /** Sending changes a summary several times, and storing each would delay the reply's first words. */
  const unstored = new Map<string, ChatSummary>()
  let copying: number | undefined

  /** Each project's newest chats fill its list. Taking in thousands more would hold up the first screen. */
  async function loadStored(): Promise<void> {
    const stored = (await database.chats.toArray()).sort((a, b) => b.updatedAt - a.updatedAt)
    const byProject = [...groupBy(stored, ({ projectId }) => [projectId]).values()]
    const take = (chats: ChatSummary[]) => {
      const unheard = chats.filter(({ id }) => !(id in unwrap(byId)) && !removed.has(id))
      setById(Object.fromEntries(unheard.map((chat) => [chat.id, { ...chat, askIds: [] }])))
    }
    take(byProject.flatMap((chats) => chats.slice(0, loadedFirst)))
    setLoaded(true)
    const older = byProject.flatMap((chats) => chats.slice(loadedFirst))
    if (older.length === 0) return
    await new Promise((resolve) => setTimeout(resolve, loadOlderAfterMs))
    take(older)
  }
  const loading = loadStored().catch(report)

  async function forget(ids: string[]): Promise<void> {
    for (const id of ids) {
      removed.add(id)
      unstored.delete(id)
    }
    setById(produce((chats) => ids.forEach((id) => delete chats[id])))
    await Promise.all(copies.map((table) => table.bulkDelete(ids)))
  }

  async function list(projectId: string): Promise<void> {
    // The stored chats must be loaded first, or every listed one would count as changed.
    await loading
    const chats = await link.call('chats.list', { projectId })
    const ids = new Set(chats.map(({ id }) => id))
    const isSame = (chat: ChatSummary) => JSON.stringify(chat) === JSON.stringify(unwrap(byId)[chat.id])
    const changed = chats.filter((chat) => !isSame(chat))
    setById(Object.fromEntries(changed.map((chat) => [chat.id, chat])))
    for (const { id } of changed) unstored.delete(id)
    await database.chats.bulkPut(changed.map((chat) => ({ ...chat })))
    const stored = await database.chats.where({ projectId }).primaryKeys()
    await forget(stored.filter((id) => !ids.has(id) && !toCopy.has(id)))
    copySoon(...ids)
  }

  function copySoon(...ids: string[]): void {
    for (const id of ids) toCopy.add(id)
    copying ??= window.setTimeout(() => {
      copyTexts()
        .catch(report)
        .finally(() => {
          copying = undefined
          if (toCopy.size > 0 && link.online()) copySoon()
        })
    }, copyAfterMs)
  }

  async function copyTexts(): Promise<void> {
    const { searchableText } = await import('#core/chat/searchable-text')
    const pace = pacedBy(() => new Promise((resolve) => setTimeout(resolve)))
    const have = new Set(await database.chatFiles.orderBy('version').keys())
    for (const id of Array.from(toCopy)) {
      toCopy.delete(id)
      const chat = byId[id]
      const versionAt = (time: number) => `${id} ${time} ${chat?.name}`
      if (!chat || chat.status === 'responding' || have.has(versionAt(chat.updatedAt))) continue
      const file = await link.call('chats.read', { id }).catch((error: unknown) => {
        // A chat that cannot be read is skipped here. The error is shown when it is opened.
        if (error instanceof Disconnected) throw error
      })
      if (!file) continue
      const content = await searchableText(file.text, pace)
      if (!byId[id]) continue
      const version = versionAt(file.updatedAt)
      const name = titleOfChat(chat)
      // As one write, so that `forget` cannot come between the two and leave the text behind.
      await database.transaction('rw', database.chatTexts, database.chatFiles, async () => {
        await database.chatTexts.put({ id, projectId: chat.projectId, name, content, version })
        await database.chatFiles.put({ id, text: file.text, version })
      })
    }
  }

  const linkedProjects = () =>
    projects.exchanged()
      ? projects.all.flatMap(({ id, path, missing }) => (path && !missing ? [id] : []))
      : []
  createEffect(on(linkedProjects, (ids) => ids.forEach((id) => void list(id).catch(report))))

  function storeSummaries(): void {
    if (unstored.size > 0) database.chats.bulkPut([...unstored.values()]).catch(report)
    unstored.clear()
  }
  createEffect(on(link.online, storeSummaries))

  link.on('chats.changed', (chat) => {
    setById(chat.id, reconcile({ ...chat }))
    if (unstored.size === 0) setTimeout(storeSummaries, storeAfterMs)
    unstored.set(chat.id, chat)
    copySoon(chat.id)
  })
  link.on('chats.removed', (id) => void forget([id]).catch(report))

  // A browser that was revoked must not go on showing chats. Pairing again copies them anew.
  async function forgetAll(): Promise<void> {
    await loading
    const stored = await Promise.all(copies.map((table) => table.toCollection().primaryKeys()))
    if (link.state() === 'unpaired') await forget([...new Set([...Object.keys(byId), ...stored.flat()])])
  }
  createEffect(on(link.state, (state) => state === 'unpaired' && void forgetAll().catch(report)))

  const at = (projectId: string | undefined, path: string | undefined) =>
    Object.values(byId).find((chat) => chat.path === path && chat.projectId === projectId)

  return {
    byId,
    isLoaded,
    all: () => Object.values(byId),
    /** The id of each approval and question that waits, in any project. */
    waiting: createMemo(() => (link.online() ? Object.values(byId).flatMap(({ askIds }) => askIds) : [])),
    /** A chat for each branch whose next step is the person's. */
    ready: createMemo(() => (link.online() ? readyForReview(Object.values(byId)) : [])),
    /** Its title or, for a worker that has none, its task. */
    nameOf(chat: ChatSummary): string {
      const orchestrators = (chat.orchestratedBy ?? []).map((path) => at(chat.projectId, path))
      const links = orchestrators.flatMap((orchestrator) => orchestrator?.orchestrated ?? [])
      return titleOf(chat, links.find(({ path, task }) => path === chat.path && task)?.task)
    },
    at,
    savedText: async (id: string) => (await database.chatFiles.get(id))?.text,
  }
}

export function isWaiting({ status }: ChatSummary): boolean {
  return status === 'waiting_approval' || status === 'asked_question'
}

/** A worker with no title goes by its task. */
export function titleOf(chat: ChatSummary, task?: string): string {
  return (!chat.hasTitle && task) || titleOfChat(chat, 'Empty chat')
}
