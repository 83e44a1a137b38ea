import { randomUUID } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { z } from 'zod'
import type { Project } from '#core/protocol/project-calls'
import { refuseNewerFolder } from '../base/folder-format'
import { StoredFile } from '../base/stored-file'
import { existingFolder, isRepositoryRoot, projectRootOf } from './locate'
import { mendWorktreeLinks } from './moved-worktrees'

const StoredProject = z.object({
  id: z.string(),
  name: z.string(),
  path: z.string().optional(),
  /** Kept, so that a browser that still knows the project does not bring it back. */
  forgotten: z.boolean().optional(),
})
type StoredProject = z.infer<typeof StoredProject>
const Registry = z.object({ projects: z.array(StoredProject), trustedPaths: z.array(z.string()) })

export type LinkedProject = Project & { path: string }

/** Which projects exist, where they are, and which folders the person trusts. */
export class Projects extends EventEmitter<{ change: [] }> {
  readonly #file: StoredFile<z.infer<typeof Registry>>

  constructor(dataFolder: string) {
    super()
    this.setMaxListeners(0)
    // Checked here, since everything that reads the data folder opens the projects first.
    refuseNewerFolder(dataFolder)
    const empty = { projects: [], trustedPaths: [] }
    this.#file = new StoredFile(join(dataFolder, 'projects.json'), 1, Registry, empty)
  }

  list(): Project[] {
    return this.#file.data.projects.filter((entry) => !entry.forgotten).map((entry) => this.#describe(entry))
  }

  /** Those whose folder is there. */
  withFolders(): LinkedProject[] {
    return this.list().filter((project): project is LinkedProject => !!project.path && !project.missing)
  }

  /** Undefined while it has none, or that is gone. */
  folderOf(id: string): string | undefined {
    const { path, missing } = this.get(id)
    return missing ? undefined : path
  }

  /** With those that were removed, whose maps are kept. */
  all(): (Project & Pick<StoredProject, 'forgotten'>)[] {
    return this.#file.data.projects.map((entry) => ({ ...this.#describe(entry), forgotten: entry.forgotten }))
  }

  get(id: string): Project {
    return this.#describe(this.#entry(id))
  }

  /** A project whose files may be read. */
  linked(id: string): LinkedProject {
    const { path, ...project } = this.get(id)
    if (path === undefined) throw new Error(`${project.name} has no folder yet. Link one in Settings.`)
    if (project.missing) throw new Error(`${path} is gone. Link the project's new folder in Settings.`)
    return { ...project, path }
  }

  /** A project in which agents and git may run. */
  trusted(id: string): LinkedProject {
    const project = this.linked(id)
    if (project.trusted) return project
    throw new Error(
      `${project.name} is not trusted yet, so nothing runs in it. Select Trust project, or run: vibeward trust`,
    )
  }

  /** The project of a folder, a subfolder or a linked worktree. */
  containing(folder: string): LinkedProject | undefined {
    const entry = this.#at(this.rootOf(folder))
    return entry && !entry.forgotten ? this.linked(entry.id) : undefined
  }

  rootOf(folder: string): string | undefined {
    return projectRootOf(existingFolder(folder), (path) => this.#at(path)?.forgotten === false)
  }

  add(folder: string): LinkedProject {
    const path = this.rootOf(folder) ?? existingFolder(folder)
    const entry = this.#at(path) ?? { id: randomUUID(), name: basename(path) || path, path }
    if (entry.forgotten !== false) this.#put({ ...entry, forgotten: false })
    return this.linked(entry.id)
  }

  /**
   * Takes in a project that a browser made offline, or knew before the data folder was lost.
   * If its folder has since been added under a new id that holds nothing, the old id takes its place.
   */
  adopt(known: Omit<StoredProject, 'forgotten'>, isUnused: (id: string) => boolean): void {
    const { projects, trustedPaths } = this.#file.data
    if (projects.some(({ id }) => id === known.id)) return
    const rival = this.#at(known.path)
    const entry = { ...known, forgotten: false }
    if (rival && !isUnused(rival.id)) return this.#put({ ...entry, path: undefined })
    const others = projects.map((other) =>
      other === rival ? { ...other, path: undefined, forgotten: true } : other,
    )
    this.#write({ projects: [...others, entry], trustedPaths })
  }

  /** Takes in a project of a backup, and gives its id here: another, if its folder has been added afresh. */
  takeIn(backed: StoredProject): string {
    const same = this.#file.data.projects.find(({ id }) => id === backed.id)
    const isLinked = same?.path !== undefined && existsSync(same.path)
    const here = isLinked ? same : (this.#at(backed.path) ?? same)
    const path = isLinked ? same.path : (backed.path ?? here?.path)
    const forgotten = Boolean(backed.forgotten) && (here?.forgotten ?? true)
    this.#put({ ...backed, ...here, path, forgotten })
    return here?.id ?? backed.id
  }

  link(id: string, folder: string): void {
    const typed = existingFolder(folder)
    const path = projectRootOf(typed, () => false) ?? typed
    const owner = this.#at(path)
    if (owner && owner.id !== id) {
      if (!owner.forgotten)
        throw new Error(`${path} belongs to the project ${owner.name}. Remove that first.`)
      this.#put({ ...owner, path: undefined })
    }
    this.#put({ ...this.#entry(id), path })
  }

  rename(id: string, name: string): void {
    this.#put({ ...this.#entry(id), name })
  }

  /** Its map and chats are kept: adding the folder again brings them back. */
  forget(id: string): void {
    if (this.get(id).trusted) this.setTrust(id, false)
    this.#put({ ...this.#entry(id), forgotten: true })
  }

  bringBack(id: string): void {
    this.#put({ ...this.#entry(id), forgotten: false })
  }

  setTrust(id: string, trusted: boolean): void {
    const path = trusted ? this.linked(id).path : this.#entry(id).path
    // A project that has moved must be trusted again, so this is the moment to mend its worktrees' links.
    if (trusted && path) mendWorktreeLinks(path)
    const others = this.#file.data.trustedPaths.filter((other) => other !== path)
    this.#write({ ...this.#file.data, trustedPaths: trusted && path ? [...others, path] : others })
  }

  trustFolder(folder: string): Project {
    const { id } = this.add(folder)
    this.setTrust(id, true)
    return this.get(id)
  }

  #entry(id: string): StoredProject {
    const entry = this.#file.data.projects.find((project) => project.id === id)
    if (!entry) throw new Error('The bridge does not know this project. Add its folder again.')
    return entry
  }

  #at(path: string | undefined): StoredProject | undefined {
    return path === undefined ? undefined : this.#file.data.projects.find((entry) => entry.path === path)
  }

  #describe({ id, name, path }: StoredProject): Project {
    if (path === undefined) return { id, name, trusted: false, missing: false, isRepository: false }
    const isRepository = isRepositoryRoot(path)
    const trusted = this.#file.data.trustedPaths.includes(path)
    return { id, name, path, trusted, isRepository, missing: !isRepository && !existsSync(path) }
  }

  #put(entry: StoredProject): void {
    const { projects, trustedPaths } = this.#file.data
    const at = projects.findIndex(({ id }) => id === entry.id)
    this.#write({ projects: at < 0 ? [...projects, entry] : projects.with(at, entry), trustedPaths })
  }

  #write(registry: z.infer<typeof Registry>): void {
    this.#file.write(registry)
    this.emit('change')
  }
}
