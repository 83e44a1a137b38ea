import { permissionModeNamed } from '#core/chat/chat-fields'
import { splitArguments } from '#core/chat/commands/slash'
import { doubtAbout, knownTools } from '#core/permissions/patterns'
import { permissionModes, type PermissionLists } from '#core/permissions/types'
import type { ChatCommand } from '../command'
import { refuseMalformed } from '../chat-permissions'
import type { Needs } from '../kernel'
import { requireSandbox } from '../permissions/sandbox-guard'

const spelledOut = (entry: string) =>
  entry.replace(
    /^\w+/,
    (tool) => knownTools.find((known) => known.toLowerCase() === tool.toLowerCase()) ?? tool,
  )

function listCommand(name: keyof PermissionLists, about: string): ChatCommand {
  return {
    name,
    slash: { usage: '[tool]', about },
    values: () => [...knownTools],
    run({ chat }, argument) {
      const lists = { ...chat.permissions.current }
      for (const typed of splitArguments(argument)) {
        const entry = spelledOut(typed.replace(/^-/, ''))
        const others = (list: string[]) => list.filter((other) => spelledOut(other) !== entry)
        if (typed.startsWith('-')) {
          if (others(lists[name]).length === lists[name].length)
            throw new Error(`${entry} is not on the ${name} list.`)
          lists[name] = others(lists[name])
          continue
        }
        refuseMalformed([entry])
        // Left on a stricter list, the same entry would override this one.
        for (const list of ['allow', 'ask', 'deny'] as const) lists[list] = others(lists[list])
        lists[name] = [...lists[name], entry]
      }
      if (argument) chat.permissions.set(lists)
      const doubts = lists[name].flatMap((entry) => doubtAbout(entry) ?? [])
      return { message: [`${name}: ${lists[name].join(', ') || 'nothing'}`, ...doubts].join('\n') }
    },
  }
}

export const allow = listCommand('allow', 'Run a tool unasked, or show the list; -tool removes it')
export const ask = listCommand('ask', 'Always ask about a tool, or show the list')
export const deny = listCommand('deny', 'Refuse a tool, or show the list')

export const permission: ChatCommand<Needs<'turns'>> = {
  name: 'permission',
  slash: { usage: '[mode]', about: 'Set the permission mode, or show it' },
  values: () => [...permissionModes],
  async run({ chat, turns }, name) {
    const mode = name === '' ? chat.permissions.current.mode : permissionModeNamed(name)
    if (!mode)
      throw new Error(`"${name}" is not a permission mode. Choose from: ${permissionModes.join(', ')}.`)
    if (name && mode === 'sandboxed') {
      // If no CLI can be launched yet, the sandbox is checked when the first message is sent.
      const launch = await turns.launchFor(chat).catch(() => undefined)
      if (launch) await requireSandbox(chat.backend, launch)
    }
    if (name) chat.permissions.set({ ...chat.permissions.current, mode })
    return { message: `Permission mode: ${mode}` }
  },
}

export const permissions: ChatCommand = {
  name: 'permissions',
  aliases: ['perm'],
  slash: { usage: '', about: 'Build the permission lists' },
  menu: [{ title: 'Permissions' }],
  run: () => ({ openPermissions: true }),
}
