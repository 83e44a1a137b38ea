import { parseEntry } from '#core/permissions/entries'
import type { SettingsReader } from '../../agents/backend'
import { isInside } from '../../base/paths'
import { workTreeOf } from '../../projects/locate'
import type { Chat } from '../chat'
import type { ToolGate } from './tool-gate'

/** What running in a folder would add to a chat's permissions. */
export function gainedInFolder(
  { gate, settings }: { gate: ToolGate; settings: SettingsReader },
  chat: Chat,
  folder: string,
): string[] {
  const { roots } = gate.placeOf(chat)
  if (roots.includes(folder)) return []
  if (!roots.some((root) => isInside(root, folder))) return [`works in ${folder}`]

  // A relative allowance also starts from the working directory, unless that is in a worktree.
  const tree = workTreeOf(folder)
  if (tree !== undefined && !isInside(tree, chat.project.path)) return []
  const lists = [chat.permissions.current, ...(gate.inheritedBy(chat)?.lists ?? [])]
  const paths = [
    ...lists
      .flatMap(({ allow }) => allow.map((text) => parseEntry(text)))
      .flatMap((entry) => (entry.form === 'path' ? [entry.argument] : [])),
    ...settings
      .get('permissions.rules', chat.projectId)
      .flatMap((rule) => (rule.action === 'allow' && rule.paths) || []),
  ]
  return paths.filter((path) => !/^([/~]|\*\*)/.test(path)).map((path) => `allows ${path} within ${folder}`)
}
