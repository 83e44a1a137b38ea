import { languageName } from '#core/chat/languages'
import type { Environments } from '../projects/environments'
import type { Projects } from '../projects/projects'
import type { Backend, SettingsReader, TurnSettings } from './backend'
import { defaultBackend, executableToRun } from './backends'

export interface UtilityServices {
  projects: Projects
  settings: SettingsReader
  environments: Environments
}

export interface UtilityRequest {
  /** Our own words. Whatever a person, a file or a model wrote goes in `text`. */
  instructions: string
  text: string
  /** The chat that the text comes from, whose agent answers. Absent: that of new chats. */
  chat?: { backend: Backend; turnSettings: Pick<TurnSettings, 'model'> }
  /** A code such as `ja`. Absent: the `language` setting's. */
  language?: string
  signal?: AbortSignal
}

const longestWaitMinutes = 5

/** One answer from the utility model, with no tools. Refused unless the project is trusted. */
export async function utilityCall(
  { projects, settings, environments }: UtilityServices,
  projectId: string,
  { instructions, text, chat, language, signal }: UtilityRequest,
): Promise<string> {
  const cwd = projects.trusted(projectId).path
  const environment = await environments.of(cwd)
  const backend = chat?.backend ?? defaultBackend(settings, projectId)
  const chosen = chat ? chat.turnSettings.model : settings.get('agent.default_model', projectId)
  const models = [settings.get('agent.utility_model'), backend.hasManyProviders ? chosen : undefined]
  const usual = settings.get('language')
  const writeIn = languageName(language ?? (typeof usual === 'string' ? usual : usual?.default))
  const timeout = AbortSignal.timeout(longestWaitMinutes * 60_000)
  try {
    const answer = await backend.answerOnce({
      executable: executableToRun(backend, settings, environment),
      cwd,
      environment,
      model: models.find((model) => model && backend.takesModel(model)),
      effort: settings.get('agent.utility_effort'),
      instructions: writeIn ? `${instructions}\nWrite in ${writeIn}.` : instructions,
      text,
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    })
    if (answer.trim() === '') throw new Error(`${backend.name} gave an empty answer. Try again.`)
    return answer
  } catch (error) {
    if (!timeout.aborted) throw error
    throw new Error(`${backend.name} did not answer within ${longestWaitMinutes} minutes.`, { cause: error })
  }
}
