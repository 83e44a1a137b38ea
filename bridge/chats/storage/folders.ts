import { mkdirSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import type { SettingsReader } from '../../agents/backend'
import { writeNewFile } from '../../base/new-file'
import { confine, expandHome, isInside, namesIn, realPath } from '../../base/paths'

const isUnfinished = (name: string) => /^\..*\.(saving|importing)$/.test(name)

/** Removes what a killed bridge was still writing. */
export function dropUnfinishedFiles(folder: string): void {
  for (const name of namesIn(folder)?.filter(isUnfinished) ?? []) rmSync(join(folder, name), { force: true })
}

/** For an open chat whose folder went, as by `git clean`. */
export function remakeChatFolder(root: string, folder: string): void {
  if (isInside(join(root, '.vibing'), folder)) vibingFolder(root, '.')
  mkdirSync(folder, { recursive: true })
}

/** A folder inside the project's `.vibing/`, made if need be. */
export function vibingFolder(root: string, name: string): string {
  const folder = confine(root, join('.vibing', name))
  const own = confine(root, '.vibing')
  // Before all else in it, so that no crash or full disk leaves chats where git would list them.
  if ((namesIn(own) ?? []).every(isUnfinished)) {
    mkdirSync(own, { recursive: true })
    writeNewFile(join(own, '.gitignore'), '# Chats stay out of git unless you choose otherwise.\n*\n')
    writeNewFile(join(own, 'system-prompt.md'), '')
  }
  mkdirSync(folder, { recursive: true })
  return folder
}

/** Where vibing.nvim keeps them, so that its chats are found. */
export function userChatFolder(): string {
  return join(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'nvim/vibing/chats')
}

/** Where new chats go, when that is not the project. */
export function chosenChatFolder(root: string, settings: SettingsReader): string | undefined {
  const location = settings.get('chat.save_location_type')
  if (location === 'project') return undefined
  const custom = location === 'custom' ? settings.get('chat.save_dir') : undefined
  return realPath(custom ? resolve(root, expandHome(custom)) : userChatFolder())
}

export function makeChatFolder(root: string, settings: SettingsReader): string {
  const chosen = chosenChatFolder(root, settings)
  if (chosen) mkdirSync(chosen, { recursive: true })
  return chosen ?? vibingFolder(root, 'chat')
}
