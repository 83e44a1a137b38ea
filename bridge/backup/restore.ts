import { mkdirSync, readFileSync, rmSync } from 'node:fs'
import { join, relative } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { Id } from '#core/protocol/project-calls'
import { messageOf } from '#core/text/message-of'
import { ProjectGrants } from '../chats/permissions/project-grants'
import { StoredChat } from '../chats/storage/stored-chat'
import { vibingFolder } from '../projects/vibing-folder'
import { Library } from '../chats/storage/library'
import { unpackWorktree } from '../git/worktrees/packing'
import { ReplicaReader } from '../map/replica-reader'
import { saveSnapshot } from '../map/save-snapshot'
import { confine, isInside, realPath } from '../base/paths'
import { Projects, type LinkedProject } from '../projects/projects'
import { SettingsStore } from '../settings/settings-store'
import { unpackArchive } from './archive'
import { isChatName } from './back-up'
import { filesUnder } from '../base/files-under'
import { fillFolder, isVacant, putBack } from '../base/put-back'
import { restoreChat } from './restore-chats'
import { restoreMap } from './restore-map'
import { restoreSettings } from './restore-settings'
import { repositoryAt } from './worktrees'

export interface RestoreOptions {
  /** Also brings back trust, permissions, and whatever can run code. */
  trust?: boolean
  /** For projects that now lie under another folder. */
  moved?: { from: string; to: string }
}

export interface Restored {
  madeAt: number
  records: number
  chats: number
  /** Chats that were written beside a different one of the same name. */
  beside: string[]
  /** Other files that have changed since, and stay as they are. */
  changed: string[]
  /** Those that are now listed as discarded, to be restored from there. */
  worktrees: string[]
  /** What waits for `trust`. */
  heldBack: string[]
  problems: string[]
}

type Backup = Awaited<ReturnType<typeof openBackup>>

/** Only adds, so it may be run again. No bridge may run meanwhile. */
export async function restore(dataFolder: string, file: string, options: RestoreOptions): Promise<Restored> {
  const unpacked = join(dataFolder, 'restoring')
  rmSync(unpacked, { recursive: true, force: true })
  mkdirSync(unpacked, { mode: 0o700 })
  try {
    const backup = await openBackup(file, unpacked).catch((error: unknown) => {
      throw new Error(messageOf(error).replaceAll(unpacked, file), { cause: error })
    })
    return await new Restoring(dataFolder, backup, options).run()
  } finally {
    rmSync(unpacked, { recursive: true, force: true })
  }
}

/** Opens each part first, so that one of a newer format refuses the whole before anything is changed. */
async function openBackup(file: string, folder: string) {
  const { madeAt, chats, worktrees } = await unpackArchive(file, folder)
  const data = join(folder, 'data')
  const memoryOf = (id: string) => new StoredChat(id, join(data, 'chats', id), { projectId: '', path: '' })
  const projects = new Projects(data).all().map((project) => {
    const id = Id.parse(project.id)
    new ReplicaReader(join(data, 'maps', id)).close()
    const own = chats.filter(({ projectId }) => projectId === id)
    return {
      ...project,
      vibing: join(folder, 'projects', id, '.vibing'),
      worktrees: worktrees
        .filter(({ projectId }) => projectId === id)
        .map(({ name, packed }, index) => ({
          name,
          at: madeAt + index,
          packed: packed.map((each) => ({ ...each, pack: readFileSync(join(folder, each.file)) })),
        })),
      chats: own.map((chat) => ({
        path: chat.path,
        file: join(folder, chat.file),
        stored: chat.id === undefined ? undefined : memoryOf(chat.id),
      })),
    }
  })
  return { madeAt, data, projects, settings: new SettingsStore(data), grants: new ProjectGrants(data) }
}

class Restoring {
  readonly #done: Restored
  readonly #changedMaps: string[] = []
  readonly #projects: Projects
  readonly #settings: SettingsStore
  readonly #library: Library
  readonly #grants: ProjectGrants

  constructor(
    private readonly dataFolder: string,
    private readonly backup: Backup,
    private readonly options: RestoreOptions,
  ) {
    this.#done = {
      madeAt: backup.madeAt,
      records: 0,
      chats: 0,
      beside: [],
      changed: [],
      worktrees: [],
      heldBack: [],
      problems: [],
    }
    this.#projects = new Projects(dataFolder)
    this.#settings = new SettingsStore(dataFolder)
    this.#library = new Library(dataFolder, this.#projects, this.#settings)
    this.#grants = new ProjectGrants(dataFolder)
  }

  async run(): Promise<Restored> {
    const { trust = false } = this.options
    const settings = restoreSettings(this.backup.settings, this.#settings, trust)
    this.#done.heldBack.push(...settings.map((key) => `the setting ${key}`))
    const names = ['own-sessions.jsonl', ...(trust ? ['plugins.json', 'allowances.json'] : [])]
    fillFolder(this.backup.data, this.dataFolder, (name) => names.includes(name))
    for (const project of this.backup.projects) await this.#project(project)
    // Last, since it takes long without a pause, and is harmless beside a bridge.
    for (const folder of this.#changedMaps) saveSnapshot(folder)
    return this.#done
  }

  async #project(backed: Backup['projects'][number]): Promise<void> {
    const { name, forgotten } = backed
    const where = this.#pathNow(backed.path)
    if (where && isInside(this.dataFolder, where))
      return void this.#done.problems.push(`${name} was not restored: ${where} lies in the data folder.`)
    const id = this.#projects.takeIn({ id: backed.id, name, path: where, forgotten })
    await this.#attempt(`The map of ${name}`, () => this.#map(backed.id, id))
    for (const kind of ['review', 'verdicts'])
      fillFolder(join(this.backup.data, kind, backed.id), join(this.dataFolder, kind, id))
    this.#restoreGrants(backed.id, id, name)
    const ids = { backedId: backed.id, id }
    const settings = restoreSettings(this.backup.settings, this.#settings, this.options.trust ?? false, ids)
    this.#done.heldBack.push(...settings.map((key) => `the setting ${key} of ${name}`))

    const { path, missing, trusted } = this.#projects.get(id)
    if (path === undefined || missing) {
      if (backed.chats.length + backed.worktrees.length === 0) return
      this.#done.problems.push(
        `The chats of ${name} were not restored: there is no folder at ${where}. Put the project there or give --moved OLD=NEW, then restore again.`,
      )
      return
    }
    if (backed.trusted && !trusted) {
      if (this.options.trust) this.#projects.setTrust(id, true)
      else this.#done.heldBack.push(`trust in ${path}`)
    }
    const project = this.#projects.linked(id)
    for (const chat of backed.chats) {
      await this.#attempt(chat.path, () => {
        const written = restoreChat(this.#library, project, chat, this.options.trust ?? false)
        if (written) this.#done.chats++
        if (written?.isBeside) this.#done.beside.push(written.path)
      })
    }
    for (const each of filesUnder(backed.vibing, (file) => !isChatName(file)))
      await this.#attempt(`.vibing/${each}`, () => this.#projectFile(project, backed.vibing, each))
    for (const worktree of backed.worktrees) {
      const what = `${worktree.name} of ${name}`
      if (!project.trusted) this.#done.heldBack.push(`the worktree ${what}`)
      else
        await this.#attempt(`The worktree ${what}`, async () => {
          if (await unpackWorktree(repositoryAt(project), worktree)) this.#done.worktrees.push(what)
        })
    }
  }

  #pathNow(path: string | undefined): string | undefined {
    const { moved } = this.options
    const now =
      path && moved && isInside(moved.from, path) ? join(moved.to, relative(moved.from, path)) : path
    return now && (realPath(now) ?? now)
  }

  async #map(backedId: string, id: string): Promise<void> {
    const backed = new ReplicaReader(join(this.backup.data, 'maps', backedId), { useSnapshot: false })
    try {
      const folder = join(this.dataFolder, 'maps', id)
      const changed = await restoreMap(backed, folder)
      this.#done.records += changed
      if (changed > 0) this.#changedMaps.push(folder)
    } finally {
      backed.close()
    }
    if (backed.damaged) throw new Error('it was damaged when it was backed up. What could be read is back.')
  }

  #restoreGrants(backedId: string, id: string, name: string): void {
    const have = this.#grants.of(id)
    const lacking = this.backup.grants
      .of(backedId)
      .filter((one) => !have.some((it) => isDeepStrictEqual(it, one)))
    const taken = lacking.filter(({ action }) => action === 'deny' || this.options.trust)
    if (taken.length > 0) this.#grants.add(id, taken)
    if (taken.length < lacking.length) this.#done.heldBack.push(`what is always allowed in ${name}`)
  }

  /** Patches and summaries are records. The rest of `.vibing/` tells agents what to do and what they may. */
  #projectFile({ path: root }: LinkedProject, backedFolder: string, name: string): void {
    const from = join(backedFolder, name)
    if (isVacant(from)) return
    vibingFolder(root, '')
    const to = confine(root, join('.vibing', name))
    if (!isVacant(to)) {
      if (name === '.gitignore' || readFileSync(to).equals(readFileSync(from))) return
      return void this.#done.changed.push(to)
    }
    if (this.options.trust || /^(patches\/|daily\/|\.gitignore$)/.test(name)) return putBack(from, to)
    const what = join(root, '.vibing', name.replace(/\/.*/s, '/'))
    if (!this.#done.heldBack.includes(what)) this.#done.heldBack.push(what)
  }

  async #attempt(what: string, work: () => void | Promise<void>): Promise<void> {
    try {
      await work()
    } catch (error) {
      this.#done.problems.push(`${what} was not restored in full: ${messageOf(error)}`)
    }
    // Lets the lock that keeps a bridge from starting be renewed.
    await setImmediate()
  }
}
