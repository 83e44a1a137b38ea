import { mkdirSync, realpathSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { chatFileEnding } from '#core/chat/file-names'
import type { SettingsReader } from '../../agents/backend'
import { confine, expandHome, isInside, realPath } from '../../base/paths'
import { chosenChatFolder, userChatFolder } from '../../chats/storage/folders'
import { vibingFolder } from '../../projects/vibing-folder'
import { isChatFile } from '../../chats/storage/library'
import type { InProject } from '../../chats/command'
import type { Needs } from '../../chats/kernel'

export type DailyNeeds = Needs<'chats' | 'projects' | 'settings' | 'environments'>
export type DailyContext = InProject<DailyNeeds>

const deepest = 5
const skipped = new Set(['node_modules', '.git', 'build', 'dist'])

function chosenDailyFolder(root: string, settings: SettingsReader): string | undefined {
  const chosen = settings.get('daily_summary.save_dir')
  if (chosen) return resolve(root, expandHome(chosen))
  const chats = chosenChatFolder(root, settings)
  return chats && join(basename(chats) === 'chat' ? dirname(chats) : chats, 'daily')
}

export function dailyFolder(root: string, settings: SettingsReader): string {
  return chosenDailyFolder(root, settings) ?? confine(root, '.vibing/daily')
}

export function makeDailyFolder(root: string, settings: SettingsReader): void {
  const chosen = chosenDailyFolder(root, settings)
  if (chosen) mkdirSync(chosen, { recursive: true })
  else vibingFolder(root, 'daily')
}

export function fromHome(path: string): string {
  const home = realpathSync(homedir())
  return isInside(home, path) ? `~/${relative(home, path)}` : path
}

/** Chat files that are summarised together, and the project whose agent does it. */
export interface ChatGroup {
  name: string
  projectId: string
  paths: string[]
}

export function chatsOfProject({ chats, projects }: DailyContext, projectId: string): ChatGroup {
  const paths = chats.library.chatsOf(projectId).map((stored) => chats.library.pathOf(stored))
  return { name: projects.get(projectId).name, projectId, paths }
}

/** Every trusted project's chats and those in the shared folders, or else only those under `search_dirs`. */
export async function allChats(context: DailyContext): Promise<ChatGroup[]> {
  const { projects, settings, projectId, chats } = context
  const root = projects.linked(projectId).path
  const fromRoot = (folder: string) => realPath(resolve(root, expandHome(folder))) ?? []
  const trusted = projects.withFolders().filter((project) => project.trusted)
  const searched = settings.get('daily_summary.search_dirs').flatMap(fromRoot)
  const groups: ChatGroup[] = []
  if (searched.length > 0) {
    for (const folder of searched) {
      for (const found of await foldersWithChats(folder, deepest)) {
        const owner = trusted.find(({ path }) => path === found)
        const paths = await chatsIn(join(found, '.vibing/chat'))
        groups.push({ name: owner?.name ?? basename(found), projectId: owner?.id ?? projectId, paths })
      }
    }
  } else {
    const ids = new Set([projectId, ...trusted.map(({ id }) => id)])
    groups.push(...[...ids].map((id) => chatsOfProject(context, id)))
    for (const folder of [userChatFolder(), settings.get('chat.save_dir') ?? []].flat().flatMap(fromRoot)) {
      const paths = (await chatsIn(folder)).filter((path) => !chats.library.ownerOf(path))
      groups.push({ name: 'Other chats', projectId, paths })
    }
  }
  const seen = new Set<string>()
  return groups.map((group) => ({
    ...group,
    paths: group.paths.filter((path) => !seen.has(path) && seen.add(path)),
  }))
}

const entriesOf = (folder: string) => readdir(folder, { withFileTypes: true }).catch(() => [])

async function chatsIn(folder: string): Promise<string[]> {
  const files = (await entriesOf(folder)).filter((entry) => entry.isFile() && chatFileEnding.test(entry.name))
  return files.map(({ name }) => join(folder, name)).filter(isChatFile)
}

async function foldersWithChats(folder: string, depth: number): Promise<string[]> {
  if (depth === 0) return []
  const inside = (await entriesOf(folder)).filter((entry) => entry.isDirectory() && !skipped.has(entry.name))
  const found = inside.map(async ({ name }) =>
    name === '.vibing' ? [folder] : foldersWithChats(join(folder, name), depth - 1),
  )
  return (await Promise.all(found)).flat()
}
