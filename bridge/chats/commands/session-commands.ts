import { efforts } from '#core/protocol/settings'
import { backendNamed, noSuchAgent } from '../../agents/backends'
import { refuseWhileResponding, type ChatCommand, type InChat } from '../command'
import type { Needs } from '../kernel'

type InSession = InChat<Needs<'sessions'>>

/** The efforts that the chat's model takes, or the usual ones if the CLI has not listed that model. */
export function effortsOf({ chat, sessions }: InSession): string[] {
  const wanted = chat.turnSettings.model
  const models = sessions.modelsOf(chat)
  const listed = wanted
    ? models.find(({ id }) => id === wanted)
    : (models.find(({ isDefault }) => isDefault) ?? models[0])
  return listed?.efforts ?? [...efforts]
}

/** Clears an effort that the new model or agent does not take. Gives the message to show if it did. */
function dropEffortNotTaken(context: InSession): string | undefined {
  const level = context.chat.turnSettings.effort
  if (!level || effortsOf(context).includes(level)) return undefined
  context.chat.setFields({ effort: undefined }, 'person')
  return `This model has no effort "${level}", so it uses its default.`
}

export const agent: ChatCommand<Needs<'sessions'>> = {
  name: 'agent',
  run(context, name) {
    const { chat } = context
    const backend = backendNamed(name)
    if (!backend) throw new Error(noSuchAgent(name))
    refuseWhileResponding(chat, 'change the agent')
    // Agents spell even the same model differently.
    const kept = backend === chat.backend ? chat.field('model') : undefined
    chat.setFields({ agent: backend.id, model: kept }, 'person')
    return { message: dropEffortNotTaken(context) }
  },
}

export const model: ChatCommand<Needs<'sessions'>> = {
  name: 'model',
  slash: { usage: '<model>', about: 'Set the model' },
  values: ({ chat, sessions }) => sessions.modelsOf(chat).map(({ id }) => id),
  run(context, name) {
    const { chat } = context
    if (name === '') return { message: `Model: ${chat.turnSettings.model ?? 'default'}` }
    if (!/^\w\S*$/.test(name) || (name !== 'default' && !chat.backend.takesModel(name))) {
      throw new Error(`"${name}" is not a model of ${chat.backend.name}.`)
    }
    chat.setFields({ model: name }, 'person')
    return { message: [`Model: ${name}`, dropEffortNotTaken(context)].filter(Boolean).join('. ') }
  },
}

export const effort: ChatCommand<Needs<'sessions'>> = {
  name: 'effort',
  slash: { usage: '<level>', about: 'Set the reasoning effort' },
  values: (context) => ['default', ...effortsOf(context)],
  run(context, typed) {
    const level = typed.toLowerCase()
    if (level === '') return { message: `Effort: ${context.chat.field('effort') ?? 'default'}` }
    const levels = ['default', ...effortsOf(context)]
    if (!levels.includes(level))
      throw new Error(`"${typed}" is not an effort of this model. Choose from: ${levels.join(', ')}.`)
    context.chat.setFields({ effort: level === 'default' ? undefined : level }, 'person')
    return { message: `Effort: ${level}` }
  },
}

export const newSession: ChatCommand = {
  name: 'new-session',
  slash: { usage: '', about: 'Forget the session and start fresh' },
  menu: [{ title: 'Start a new session' }],
  run({ chat }) {
    refuseWhileResponding(chat, 'start a new session')
    chat.setFields({ session_id: '~', forked_from: undefined, subagent_id: undefined }, 'person')
    chat.stored.save({ todos: [], forksEndOf: undefined, replaysTranscript: undefined })
    return { message: 'The next message starts a new session.' }
  },
}

export const save: ChatCommand = {
  name: 'save',
  slash: { usage: '', about: 'Save the chat now' },
  async run({ chat }) {
    await chat.file.save()
    return { message: `Saved ${chat.shownPath}` }
  },
}
