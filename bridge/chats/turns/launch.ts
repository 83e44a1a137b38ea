import { parseVariable } from '#core/chat/chat-fields'
import { languageName } from '#core/chat/languages'
import type { Launch, SettingsReader } from '../../agents/backend'
import { executableToRun } from '../../agents/backends'
import type { UtilityServices } from '../../agents/utility-call'
import { isDirectory } from '../../base/files'
import type { Chat } from '../chat'
import type { Hooks } from '../hooks'
import { projectPrompt } from './project-prompt'

export interface LaunchServices extends UtilityServices {
  dataFolder: string
  features: Hooks[]
}

/** What a chat's CLI would be started with now. Throws, saying what to do, if it may not or cannot start. */
export async function launchFor(
  chat: Chat,
  { dataFolder, projects, environments, settings, features }: LaunchServices,
): Promise<Launch> {
  const projectRoot = projects.trusted(chat.projectId).path
  const base = await environments.of(projectRoot)
  const { backend, cwd } = chat
  chat.permissions.refuseUnconfirmedFolder()
  if (!isDirectory(cwd)) {
    throw new Error(`This chat's working_dir, ${cwd}, does not exist. Edit it or remove it.`)
  }
  refuseOtherProvider(chat, settings)
  const configured = Object.entries(settings.get('agent.env'))
    .map(([name, value]) => parseVariable(`${name}=${value}`))
    .filter((variable) => variable !== undefined)
  const own = backend.supports.chatEnvironment
    ? { ...Object.fromEntries(configured), ...chat.permissions.environment }
    : {}
  const language = languageName(languageOf(chat, settings))
  const added = features.flatMap(({ launch }) => launch?.options?.(chat) ?? [])
  const variables = added.flatMap(({ environment = {} }) => Object.entries(environment))
  const instructions = [
    ...added.map((each) => each.instructions),
    language && `Always reply in ${language}.`,
    projectPrompt(chat).text,
  ]
  return {
    executable: executableToRun(backend, settings, base),
    dataFolder,
    projectRoot,
    cwd,
    environment: { ...base, ...Object.fromEntries(variables), ...own, PWD: cwd },
    instructions: instructions.filter(Boolean).join('\n\n'),
    plugins: added.flatMap(({ plugins }) => plugins ?? []),
    ownPlugin: added.find(({ ownPlugin }) => ownPlugin)?.ownPlugin,
    pluginsStamp: added.map(({ pluginsStamp }) => pluginsStamp ?? '').join(''),
    allowedUnseen: [],
    canSearchByShell: true,
    options: backend.launchOptions(settings, projectRoot),
  }
}

/** The model that new chats are given may be left over from another agent. Any other was chosen. */
function refuseOtherProvider(chat: Chat, settings: SettingsReader): void {
  const [{ backend }, model] = [chat, chat.field('model')]
  const isChosen = model && !['default', settings.get('agent.default_model', chat.projectId)].includes(model)
  if (backend.hasManyProviders && isChosen && !backend.takesModel(model))
    throw new Error(`"${model}" is not a model of ${backend.name}. Write it as provider/model, or remove it.`)
}

export function languageOf(chat: Chat, settings: SettingsReader): string | undefined {
  const chosen = settings.get('language')
  return chat.field('language') ?? (typeof chosen === 'string' ? chosen : (chosen?.chat ?? chosen?.default))
}
