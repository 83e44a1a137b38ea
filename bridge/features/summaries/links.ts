import { isUtf8 } from 'node:buffer'
import { readFileSync, statSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { basename, join, resolve } from 'node:path'
import { writeFile } from 'atomically'
import { Frontmatter } from '#core/chat/frontmatter'
import { relink } from '#core/chat/links'
import { limits, refuseOver } from '#core/protocol/limits'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { messageOf } from '#core/text/message-of'
import type { SettingsReader } from '../../agents/backend'
import { log } from '../../base/log'
import { pacer } from '../../base/pacer'
import { displayPath, expandHome } from '../../base/paths'
import type { Projects } from '../../projects/projects'
import type { Chats } from '../../chats/chats'
import { ChatFile } from '../../chats/storage/chat-file'
import type { StoredChat } from '../../chats/storage/stored-chat'
import { dailyFolder, fromHome } from './daily-files'

/** Updates the links to a chat, in other chats and in daily summaries, when its file is renamed by anyone. */
export class Links {
  readonly #inOrder = oneAtATime()
  #following: Promise<string[]> = Promise.resolve([])

  constructor(
    private readonly chats: Chats,
    private readonly projects: Projects,
    private readonly settings: SettingsReader,
  ) {
    chats.library.on('moved', (stored, before) => this.#followSoon(stored, before))
  }

  /** Completes the renames that a crash interrupted. */
  resume(): void {
    const all = this.chats.library.all()
    for (const stored of all)
      for (const before of stored.data.stillLinkedAs ?? []) this.#followSoon(stored, before)
    // Listing a project's chats finds those that have moved.
    for (const { data } of all) if (data.movingTo) this.chats.library.chatsOf(data.projectId)
  }

  #followSoon(stored: StoredChat, before: string): void {
    const { projectId, path } = stored.data
    this.#following = this.#inOrder(async () => {
      const problems = await this.#follow(projectId, before, path)
      if (this.chats.library.withId(stored.id) === stored)
        stored.saveOrHold({ stillLinkedAs: stored.data.stillLinkedAs?.filter((other) => other !== before) })
      return problems
    })
  }

  /** Gives what the latest rename could not update, in words for the person. */
  settled(): Promise<string[]> {
    return this.#following
  }

  async #follow(projectId: string, before: string, after: string): Promise<string[]> {
    const problems: string[] = []
    async function attempt(what: string, step: () => Promise<void>): Promise<void> {
      try {
        await step()
      } catch (error) {
        log(`Links in ${what} were not updated`, error)
        problems.push(`Links in ${what} were not updated: ${messageOf(error)}`)
      }
    }
    await attempt('other chats', async () => {
      const root = this.projects.linked(projectId).path
      const [from, to] = [resolve(root, before), resolve(root, after)]
      const pace = pacer()
      for (const stored of this.chats.library.chatsOf(projectId)) {
        await attempt(stored.data.path, () => this.#inChat(stored, root, from, to))
        await pace()
      }
      // A summary of all projects lies in whichever project it was asked for from.
      for (const { path, trusted, name } of this.projects.withFolders()) {
        if (!trusted && path !== root) continue
        await attempt(`the daily summaries of ${name}`, () =>
          inDailies(dailyFolder(path, this.settings), from, to),
        )
      }
    })
    return problems
  }

  async #inChat(stored: StoredChat, root: string, from: string, to: string): Promise<void> {
    const isOld = (link: string) => resolve(root, expandHome(link)) === from
    const shown = displayPath(root, to)
    const { queue } = stored.data
    if (queue.some((message) => isOld(message.from ?? '')))
      stored.saveOrHold({
        queue: queue.map((message) => (isOld(message.from ?? '') ? { ...message, from: shown } : message)),
      })

    const path = this.chats.library.pathOf(stored)
    const openFile = () => this.chats.ifOpen(stored.id)?.file
    refuseOver(limits.chatFileBytes, openFile() ? 0 : statSync(path).size, 'It')
    if (!openFile() && !readFileSync(path).includes(basename(from))) return
    // Only the file is opened. Opening the chat would ask its unanswered approvals again.
    const file = openFile() ?? new ChatFile(path, undefined, () => false)
    const edits = relink(file.document, file.frontmatter, isOld, shown)
    if (edits.length === 0) return
    file.edit(edits)
    await file.save()
  }
}

async function inDailies(folder: string, from: string, to: string): Promise<void> {
  const unreadable: string[] = []
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (!entry.isFile() || !/^\d{4}-\d\d-\d\d\.md$/.test(entry.name)) continue
    const path = join(folder, entry.name)
    const bytes = await readFile(path)
    const text = bytes.toString()
    const frontmatter = Frontmatter.parse(text)
    const sources = frontmatter.list('source_files') ?? []
    if (!sources.some((source) => expandHome(source) === from)) continue
    if (!isUtf8(bytes)) {
      unreadable.push(entry.name)
      continue
    }
    const renamed = sources.map((source) => (expandHome(source) === from ? fromHome(to) : source))
    const edited = frontmatter
      .edits({ source_files: renamed })
      .reduceRight((all, edit) => all.slice(0, edit.from) + edit.insert + all.slice(edit.to), text)
    await writeFile(path, text.includes('\r\n') ? edited.replace(/\r?\n/g, '\r\n') : edited)
  }
  if (unreadable.length > 0)
    throw new Error(`${unreadable.join(', ')} is not valid UTF-8, and was left untouched.`)
}
