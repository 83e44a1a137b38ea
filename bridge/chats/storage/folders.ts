import { mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import type { SettingsReader } from '../../agents/backend'
import { expandHome, isInside, realPath } from '../../base/paths'
import { vibingFolder } from '../../projects/vibing-folder'

/** For an open chat whose folder went, as by `git clean`. */
export function remakeChatFolder(root: string, folder: string): void {
  if (isInside(join(root, '.vibing'), folder)) vibingFolder(root, '.')
  mkdirSync(folder, { recursive: true })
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
