import { existsSync, lstatSync, readFileSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { chatFileEnding } from '#core/chat/file-names'
import { Library } from '../chats/storage/library'
import { displayPath, isInside, namesIn, realPath } from '../base/paths'
import { Projects } from '../projects/projects'
import { SettingsStore } from '../settings/settings-store'
import { manifestMember, writeArchive, type Manifest, type Member } from './archive'
import { filesUnder } from '../base/files-under'
import { backUpWorktrees } from './worktrees'

/** Listed by name, so that nothing new, such as a token, gets into a backup unnoticed. The rest is rebuilt, or expires. */
const durable =
  /^((format|projects|settings|grants|plugins|allowances)\.json|own-sessions\.jsonl|(chats|review|verdicts)(\/.*)?|maps(\/[^/]+(\/map\.log)?)?)$/
/** A file that is halfway through being saved. */
const unfinished = /\.(tmp-\w+|saving)$/

export interface Backed {
  projects: number
  chats: number
  /** Projects whose folder is gone, so that their chat files could not be read. */
  missing: string[]
  /** Worktrees that could not be read, each with why. */
  problems: string[]
}

/** Safe beside a running bridge, which replaces each file in one step or appends whole lines to it. */
export async function backUp(dataFolder: string, file: string): Promise<Backed> {
  if (existsSync(file)) throw new Error(`${file} already exists. Give another name, or remove it first.`)
  const projects = new Projects(dataFolder)
  const library = new Library(dataFolder, projects, new SettingsStore(dataFolder))
  const linked = projects.withFolders()
  const chats: Manifest['chats'] = []
  const { worktrees, members: packs, problems } = await backUpWorktrees(linked)

  function* members(): Generator<Member> {
    for (const name of filesUnder(dataFolder, (path) => durable.test(path) && !unfinished.test(path)))
      yield* memberOf(`data/${name}`, join(dataFolder, name))

    const taken = new Set<string>()
    for (const { id: projectId, path: root } of linked) {
      // A clone may have made it a link to anywhere.
      const folder = realPath(join(root, '.vibing')) ?? root
      const isOwn = folder !== root && isInside(root, folder)
      for (const name of filesUnder(
        folder,
        (path) => isOwn && path !== 'worktrees' && !unfinished.test(path),
      ))
        if (!isChatName(name)) yield* memberOf(`projects/${projectId}/.vibing/${name}`, join(folder, name))

      for (const real of chatPathsOf(library, projectId, root)) {
        const path = displayPath(root, real)
        if (taken.has(real) || (library.ownerOf(path) ?? projectId) !== projectId) continue
        taken.add(real)
        const place = path.startsWith('.vibing/chat/') ? path : `elsewhere/${chats.length}/${basename(path)}`
        for (const member of memberOf(`projects/${projectId}/${place}`, real)) {
          chats.push({ projectId, path, file: member.name, id: library.known(projectId, real)?.id })
          yield member
        }
      }
    }
    yield* packs
    yield manifestMember({ madeAt: Date.now(), chats, worktrees })
  }

  await writeArchive(file, members())
  const missing = projects.list().flatMap((project) => (project.missing ? project.name : []))
  return { projects: projects.list().length, chats: chats.length, missing, problems }
}

/** From `.vibing/`. */
export const isChatName = (name: string) => /^chat\/[^/]+$/.test(name) && chatFileEnding.test(name)

/** Avoids `chatsOf`, which stores the renames that it finds: only the bridge may write a chat's state. */
function chatPathsOf(library: Library, projectId: string, root: string): string[] {
  const listed = library
    .foldersOf(projectId)
    .flatMap((folder) => (namesIn(folder) ?? []).map((name) => join(folder, name)))
    .filter((path) => chatFileEnding.test(path))
  const own = library.all().filter(({ data }) => data.projectId === projectId)
  return [...listed, ...own.map(({ data }) => resolve(root, data.path))]
}

/** None if it is a link or no file, or has gone since it was listed. */
function memberOf(name: string, path: string): Member[] {
  try {
    const stats = lstatSync(path)
    return stats.isFile() ? [{ name, bytes: readFileSync(path), mtime: stats.mtime, mode: stats.mode }] : []
  } catch (error) {
    if (['ENOENT', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? '')) return []
    throw error
  }
}
