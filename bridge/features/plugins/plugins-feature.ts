import { isDeepStrictEqual } from 'node:util'
import type { Chat } from '../../chats/chat'
import type { Needs } from '../../chats/kernel'
import type { Feature } from '../../chats/feature'
import { log } from '../../base/log'
import { Consents } from './consents'
import { addTemplate, createPlugin } from './create-plugin'
import { bundled, findPlugins, type FoundPlugins } from './find-plugins'
import { bindCommands, type ProjectCommand } from '../../chats/command'
import type { SettingsReader } from '../../agents/backend'

/** Gives chats their plugins, and holds back those that would run something the person has not seen. */
export function pluginsFeature(
  needs: Needs<'dataFolder' | 'projects' | 'settings' | 'chats' | 'sessions' | 'commands'>,
): Feature {
  const { dataFolder, projects, settings, chats, sessions } = needs
  const consents = new Consents(dataFolder)
  /** The plugins last found for each chat. Views show these, and confirming accepts only these. */
  let lastFound = new WeakMap<Chat, FoundPlugins & { cwd: string }>()
  const reloads = new Map<string, number>()

  function findFor(chat: Chat): FoundPlugins {
    const { path, trusted } = chat.project
    const cwd = chat.permissions.mayRunInFolder ? chat.cwd : path
    const found = {
      cwd: chat.cwd,
      ...(trusted ? findPlugins(path, cwd, settings) : { plugins: [], problems: [] }),
    }
    const before = lastFound.get(chat)
    lastFound.set(chat, found)
    if (before && !isDeepStrictEqual(before, found)) chat.changed()
    return found
  }

  function lastFoundFor(chat: Chat): FoundPlugins {
    const last = lastFound.get(chat)
    return last?.cwd === chat.cwd ? last : findFor(chat)
  }

  const answered = (chat: Chat, answer: boolean | undefined, { plugins } = lastFoundFor(chat)) =>
    plugins.filter((plugin) => consents.allows(chat.project.path, plugin) === answer)

  function forgetFound(): void {
    lastFound = new WeakMap()
    for (const chat of chats.opened) chat.changed()
  }

  function offerTemplate({ projectId }: Chat): void {
    try {
      if (projects.get(projectId).trusted) addTemplate(projects.trusted(projectId).path, settings)
    } catch (error) {
      log("The plugins' template was not written", error)
    }
  }

  const trustedRoots = () => projects.list().flatMap(({ path, trusted }) => (trusted && path ? [path] : []))
  let roots = trustedRoots()
  projects.on('change', () => {
    const before = roots
    roots = trustedRoots()
    for (const root of roots) if (!before.includes(root)) consents.acceptPresent(root, settings)
    chats.opened.forEach(offerTemplate)
    forgetFound()
  })
  settings.on('change', forgetFound)
  chats.on('opened', (chat) => {
    offerTemplate(chat)
    // A working directory that was just confirmed may have plugins of its own.
    chat.on('permissions', () => chat.permissions.confirmed.outsideFolder && lastFound.delete(chat))
    chat.on('confirmed', (accepted) => {
      consents.answer(chat.project.path, answered(chat, undefined), accepted)
      forgetFound()
    })
  })

  const reload: ProjectCommand = {
    name: 'reload-commands',
    needsChat: false,
    listMenu: [{ title: 'Reload commands and skills' }],
    async run({ projectId }) {
      reloads.set(projectId, (reloads.get(projectId) ?? 0) + 1)
      consents.forgetRefusals(projects.linked(projectId).path)
      forgetFound()
      // A CLI reads its skills and plugins when it starts. Its session goes on in the next one.
      await sessions.end(({ chat, session }) => chat.projectId === projectId && !chat.turn && !session.busy)
      sessions.forgetCatalogs(projectId)
      return { message: 'Commands, skills and plugins were reloaded.' }
    },
  }

  return {
    commands: [reload, ...bindCommands(needs, [createPlugin])],
    launch: {
      options(chat) {
        const allowed = answered(chat, true, findFor(chat))
        const stamps = [reloads.get(chat.projectId), ...allowed.map(({ stamp }) => stamp)]
        return {
          plugins: allowed.map(({ folder }) => folder),
          pluginsStamp: stamps.join(),
          ownPlugin: bundled.folder,
        }
      },
    },
    // Looks for plugins again, since the turn may have pulled a new one.
    turn: { ended: findFor },
    view: {
      state: (chat) => ({
        unconfirmed: answered(chat, undefined).flatMap(({ runs }) => runs?.phrases ?? []),
        warnings: [
          ...lastFoundFor(chat).problems,
          ...answered(chat, false).map(
            ({ name }) => `The plugin ${name} is off, as you chose. Reload commands to be asked again.`,
          ),
        ],
      }),
    },
  }
}

/** For `vibeward trust` while no bridge runs. */
export function trustPlugins(dataFolder: string, root: string, settings: SettingsReader): void {
  new Consents(dataFolder).acceptPresent(root, settings)
}
