import { isDeepStrictEqual } from 'node:util'
import type { Chat } from '../../chats/chat'
import type { Engine } from '../../chats/engine'
import type { ChatFeature } from '../../chats/feature'
import { log } from '../../base/log'
import { Consents } from './consents'
import { addTemplate } from './create-plugin'
import { findPlugins, type Found } from './find-plugins'

/** Gives chats their plugins, and holds back those that would run something the person has not seen. */
export function pluginsFeature({ dataFolder, projects, settings, chats }: Engine): ChatFeature {
  const consents = new Consents(dataFolder)
  /** Views are shown what the last look found, and a confirmation covers no more than that. */
  let looks = new WeakMap<Chat, Found & { cwd: string }>()
  const reloads = new Map<string, number>()

  function look(chat: Chat): Found {
    const { path, trusted } = chat.project
    const cwd = chat.powers.mayRunInFolder ? chat.cwd : path
    const found = {
      cwd: chat.cwd,
      ...(trusted ? findPlugins(path, cwd, settings) : { plugins: [], problems: [] }),
    }
    const before = looks.get(chat)
    looks.set(chat, found)
    if (before && !isDeepStrictEqual(before, found)) chat.changed()
    return found
  }

  function lastLook(chat: Chat): Found {
    const last = looks.get(chat)
    return last?.cwd === chat.cwd ? last : look(chat)
  }

  const answered = (chat: Chat, answer: boolean | undefined, { plugins } = lastLook(chat)) =>
    plugins.filter((plugin) => consents.allows(chat.project.path, plugin) === answer)

  function lookAgain(): void {
    looks = new WeakMap()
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
    lookAgain()
  })
  settings.on('change', lookAgain)
  chats.on('opened', (chat) => {
    offerTemplate(chat)
    // Its working directory may have been confirmed.
    chat.on('permissions', () => chat.powers.pinned.outsideFolder && looks.delete(chat))
  })

  return {
    plugins: (chat) => answered(chat, true, look(chat)).map(({ folder }) => folder),
    pluginsStamp: (chat) =>
      [reloads.get(chat.projectId), ...answered(chat, true).map(({ stamp }) => stamp)].join(),

    unconfirmed: (chat) => answered(chat, undefined).flatMap(({ runs }) => runs?.phrases ?? []),
    confirm(chat, accept) {
      consents.answer(chat.project.path, answered(chat, undefined), accept)
      lookAgain()
    },

    // A pull in that turn may have brought one.
    turnEnded: look,
    reload(projectId) {
      reloads.set(projectId, (reloads.get(projectId) ?? 0) + 1)
      consents.forgetRefusals(projects.linked(projectId).path)
      lookAgain()
    },

    warnings: (chat) => [
      ...lastLook(chat).problems,
      ...answered(chat, false).map(
        ({ name }) => `The plugin ${name} is off, as you chose. Reload commands to be asked again.`,
      ),
    ],
  }
}
